let meals = [];
const listeners = [];

export const getMeals = () => meals;

export function subscribe(listener) {
  listeners.push(listener);
  listener();
}

export function addMeal(name, calories) {
  meals = [...meals, { name, calories }];
  listeners.forEach((listener) => listener());
}
