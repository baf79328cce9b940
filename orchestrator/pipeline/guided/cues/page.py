"""What a request says of a page: its looks, its words and its controls."""

import re
from typing import Literal

from orchestrator.pipeline.guided.cues.structure import adds

_LOOKS = re.compile(
    r"\b(?:colou?r\w*|background|font\w*|bold\w*|italics?|underlined?|margins?|padding|spacing"
    r"|borders?|round(?:ed)? corners|corners|shadow|width|height|wider|narrower|taller|bigger"
    r"|larger|smaller|size|cent(?:er|re)\w*|align\w*|upper ?case|capitals|bullets?|hover|theme"
    r"|styl\w+|css|dark\w*|light\w*|red|orange|yellow|green|blue|purple|pink|black|white|gr[ae]y"
    r"|teal|navy|brown|gold|silver|cyan|magenta|violet|beige|maroon|indigo|crimson|turquoise"
    r"|as (?:big|large|wide|tall)|tiny|huge|cramped|gap|space (?:above|below|around|between)"
    r"|\d+ ?(?:px|pixels|r?em))\b|#[0-9a-f]{3,6}\b",
    re.I,
)
_WORDS = re.compile(r"\b(?:says?|reads?|wording|typo|spell\w*|labell?ed)\b", re.I)
_MARKUP = re.compile(r"\b(?:head(?:ing|line|er)|title|tagline|footer|paragraph|html)\b", re.I)
_QUALIFIED = re.compile(
    r"\b(?:hover\w*|focus\w*|active|disabled|first|second|last|when|if|inside|in the|like|same"
    r"|than|below|above|under|mobile|screens?|print\w*|mode|theme)\b",
    re.I,
)
_BESIDE = re.compile(
    r"\b(?:above|below|under\w*|before|after|beside|next to|between|inside|instead)\b", re.I
)
_SHOWS = re.compile(r"\b(?:show|display|mention)\b|^list\b|\binclude .+ in the\b|\bto see\b", re.I)
_WEB = re.compile(
    r"\b(?:web\w*|page|site|html|browser|buttons?|form|text ?(?:box|area|field)|click\w*)\b", re.I
)
_NOT_PLAIN_WEB = re.compile(
    r"\b(?:python|flask|django|fastapi|tkinter|qt|node|express|react|vue|svelte|angular|php|ruby"
    r"|java|rust|golang|swift|kotlin|bash|shell|script|cli|terminal|command|api|server|scraper?)\b"
    r"|\bc[#+]",
    re.I,
)


def plainly_a_web_page(message: str) -> bool:
    return bool(_WEB.search(message)) and not _NOT_PLAIN_WEB.search(message)


def is_about_looks(message: str) -> bool:
    return bool(_LOOKS.search(message)) and not _WORDS.search(message)


def is_about_one_kind_of_element(message: str) -> bool:
    """With no word of its state, its place, or another that it is to be like."""
    return not _QUALIFIED.search(message)


def is_about_wording(message: str) -> bool:
    return bool(_WORDS.search(message))


def is_about_markup(message: str) -> bool:
    return bool(_WORDS.search(message) or _MARKUP.search(message)) or adds(message)


def names_a_heading(message: str) -> bool:
    return bool(re.search(r"\bhead(?:ing|line)s?\b", message, re.I))


def title_meant(message: str) -> Literal["tab", "heading"] | None:
    if re.search(r"\b(?:tab|browser|window|document)\b|<title", message, re.I):
        return "tab"
    return "heading" if re.search(r"\b(?:top|main|big|head(?:ing|line))\b", message, re.I) else None


def end_of_page_meant(message: str) -> Literal["top", "bottom"] | None:
    """None if a place is given by way of something else on the page."""
    if _BESIDE.search(message):
        return None
    return "top" if re.search(r"\b(?:top|start|header|banner)\b", message, re.I) else "bottom"


def shows_something(message: str) -> bool:
    return bool(_SHOWS.search(message)) and not is_about_number_format(message)


def is_about_number_format(message: str) -> bool:
    return bool(re.search(r"\b(?:decimals?|digits?|thousands|currency)\b", message, re.I))


def wants_a_working_button(message: str) -> bool:
    return bool(re.search(r"\bbuttons?\b[^.]*\b(?:that|which|to|for|when)\b", message, re.I))
