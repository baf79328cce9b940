export const DAILY_LIMIT = 2000;

export function totalCalories(meals) {
  return meals.reduce((sum, meal) => sum + meal.calories, 0);
}

export function perMeal(meals) {
  return Math.round(totalCalories(meals) / meals.length);
}

export function heaviest(meals) {
  return meals.length ? Math.max(...meals.map((meal) => meal.calories)) : 0;
}

export function remaining(meals) {
  return DAILY_LIMIT - totalCalories(meals);
}
