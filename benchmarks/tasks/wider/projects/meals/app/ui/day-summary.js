import { energy } from "../labels.js";
import { perMeal, totalCalories } from "../maths.js";
import { getMeals, subscribe } from "../state.js";

export class DaySummary extends HTMLElement {
  connectedCallback() {
    subscribe(() => this.paint());
  }

  paint() {
    const meals = getMeals();
    this.innerHTML = `<p>Today: ${energy(totalCalories(meals))}</p>
      <p>Per meal: ${energy(perMeal(meals))}</p>`;
  }
}

customElements.define("day-summary", DaySummary);
