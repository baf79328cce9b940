import "./ui/expense-form.js";
import "./ui/expense-table.js";
import "./ui/total-bar.js";
