import pytest

from orchestrator.pipeline import wording


@pytest.mark.parametrize(
    ("message", "reading"),
    [
        ("make the second button red", "change"),
        ("Can you add a footer?", "change"),
        ("please, fix the total", "change"),
        ("The total is wrong. Fix it.", "change"),
        ("The heading should say Hello", "change"),
        ("Show the date next to each row", "change"),
        ("How do I add a footer?", "question"),
        ("Should the total include tax?", "question"),
        ("explain why this must be async", "question"),
        ("Show me the code in main.py", "question"),
        ("Write a haiku about autumn", "question"),
        ("Fix ideas only, don't change anything", "question"),
        ("Tax is now 25%", "change"),
        ("button text: Save", "unclear"),
        ("When there are none, show the text Empty", "change"),
        ("List the rows in date order", "change"),
        ("List the files", "question"),
        ("When is the total computed, and where?", "question"),
        ("thanks", "unclear"),
        ("I would also like to see the total", "change"),
        ("I also like the new colour", "unclear"),
        ("I also want to see how it works", "unclear"),
    ],
)
def test_what_the_wording_makes_plain(message, reading):
    assert wording.plainly_asks_for_change(message) == (reading == "change")
    assert wording.plainly_asks_a_question(message) == (reading == "question")


@pytest.mark.parametrize(
    ("message", "refers"),
    [("now make it bigger", True), ("darker", True), ("Add a footer that says Hello", False)],
)
def test_follow_ups(message, refers):
    assert wording.refers_back(message) == refers
