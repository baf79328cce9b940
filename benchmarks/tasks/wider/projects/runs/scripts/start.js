import "./elements/run-entry.js";
import "./elements/run-history.js";
import "./elements/run-overview.js";
