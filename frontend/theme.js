// A classic script in the head, so that a chosen theme holds from the first paint.
document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
