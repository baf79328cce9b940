const SIDES = 6;

function roll() {
  const face = 1 + Math.floor(Math.random() * SIDES);
  document.querySelector("#result").textContent = `You rolled ${face}`;
}

document.querySelector("#roll").addEventListener("click", roll);
