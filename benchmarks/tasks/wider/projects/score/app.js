const WINNING_SCORE = 5;
let score = 0;

function draw() {
    document.getElementById('score').textContent = score;
    document.getElementById('status').textContent = score >= WINNING_SCORE ? 'You win!' : '';
}

document.getElementById('plus').addEventListener('click', () => {
    score += 1;
    draw();
});

document.getElementById('minus').addEventListener('click', () => {
    score -= 1;
    draw();
});
