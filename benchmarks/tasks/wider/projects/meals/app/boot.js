import "./ui/meal-form.js";
import "./ui/meal-list.js";
import "./ui/day-summary.js";
