import "./book-form.js";
import "./book-shelf.js";
import "./reading-stats.js";
