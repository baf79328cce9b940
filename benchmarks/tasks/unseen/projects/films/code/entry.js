import "./parts/film-list.js";
import "./parts/rating-digest.js";
import "./parts/rating-form.js";
