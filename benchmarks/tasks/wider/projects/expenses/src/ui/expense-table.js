import { getExpenses, onChange } from "../storage.js";
import { formatMoney } from "../format.js";

class ExpenseTable extends HTMLElement {
  connectedCallback() {
    onChange(() => this.render());
    this.render();
  }

  render() {
    const rows = getExpenses().map((e) => `<li>${e.label}: ${formatMoney(e.amount)}</li>`);
    this.innerHTML = `<ul>${rows.join("")}</ul>`;
  }
}

customElements.define("expense-table", ExpenseTable);
