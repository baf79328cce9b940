import "./widgets/goal-panel.js";
import "./widgets/walk-form.js";
import "./widgets/walk-log.js";
