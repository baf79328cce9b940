import { energy } from "../labels.js";
import { getMeals, subscribe } from "../state.js";

export class MealList extends HTMLElement {
  connectedCallback() {
    subscribe(() => this.paint());
  }

  paint() {
    const list = document.createElement("ol");
    for (const meal of getMeals()) {
      const item = document.createElement("li");
      item.textContent = `${meal.name}: ${energy(meal.calories)}`;
      list.append(item);
    }
    this.replaceChildren(list);
  }
}

customElements.define("meal-list", MealList);
