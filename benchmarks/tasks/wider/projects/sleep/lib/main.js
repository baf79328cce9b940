import "./views/night-input.js";
import "./views/night-table.js";
import "./views/sleep-report.js";
