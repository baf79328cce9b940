import { getExpenses, onChange } from "../storage.js";
import { largest, total } from "../math.js";
import { formatMoney } from "../format.js";

class TotalBar extends HTMLElement {
  connectedCallback() {
    onChange(() => this.render());
    this.render();
  }

  render() {
    const expenses = getExpenses();
    this.innerHTML = `<p>Total: ${formatMoney(total(expenses))}</p><p>Largest: ${formatMoney(largest(expenses))}</p>`;
  }
}

customElements.define("total-bar", TotalBar);
