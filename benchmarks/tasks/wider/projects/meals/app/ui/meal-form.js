import { addMeal } from "../state.js";

customElements.define(
  "meal-form",
  class extends HTMLElement {
    connectedCallback() {
      this.innerHTML = `
        <form>
          <input name="dish" placeholder="What did you eat?">
          <input name="calories" placeholder="Calories">
          <button>Record</button>
          <p class="problem"></p>
        </form>`;
      this.querySelector("form").addEventListener("submit", (event) => this.save(event));
    }

    save(event) {
      event.preventDefault();
      const { dish, calories } = event.target.elements;
      const amount = parseInt(calories.value, 10);
      if (Number.isNaN(amount)) {
        this.querySelector(".problem").textContent = "Calories must be a number";
        return;
      }
      addMeal(dish.value, amount);
      event.target.reset();
    }
  },
);
