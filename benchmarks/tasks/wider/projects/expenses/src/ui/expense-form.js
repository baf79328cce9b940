import { addExpense } from "../storage.js";

class ExpenseForm extends HTMLElement {
  connectedCallback() {
    this.innerHTML = `
      <form>
        <input name="label" placeholder="What for">
        <input name="amount" type="number" step="any" placeholder="Amount">
        <button>Add</button>
        <p class="message"></p>
      </form>`;
    this.querySelector("form").addEventListener("submit", (event) => this.save(event));
  }

  save(event) {
    event.preventDefault();
    const label = this.querySelector("[name=label]").value;
    const amount = parseFloat(this.querySelector("[name=amount]").value);
    if (Number.isNaN(amount)) {
      this.querySelector(".message").textContent = "Enter an amount";
      return;
    }
    addExpense(label, amount);
  }
}

customElements.define("expense-form", ExpenseForm);
