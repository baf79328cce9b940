from functools import partial

import pytest

from orchestrator.pipeline.guided import cues


@pytest.mark.parametrize(
    ("cue", "message", "expected"),
    [
        (cues.kind_of_new_file, "Create a new calculator component", "component"),
        (cues.kind_of_new_file, "add an about page that lists the team", "page"),
        (cues.kind_of_new_file, "Add a button to the page", None),
        (cues.kind_of_new_file, "Add a page title", None),
        (cues.kind_of_new_routine, "Give Stack a peek(n, m) method", "method"),
        (cues.kind_of_new_routine, "Add a check to the method", None),
        (cues.name_of_new_routine, "add a function called median", "median"),
        (cues.name_of_new_routine, "Add an is_empty method", "is_empty"),
        (cues.name_of_new_routine, "Add a method that empties it", None),
        (cues.renaming, "rename the `old()` function to fresh everywhere.", ("old", "fresh")),
        (cues.renaming, "Box.size should be called volume", ("size", "volume")),
        (cues.renaming, "Rename old to fresh and make it async", None),
        (cues.moves_files, "delete the summary card component", True),
        (cues.moves_files, "move a.js into lib", True),
        (cues.moves_files, "Rename the page heading to Menu", False),
        (
            cues.renaming,
            "Change the name of old to fresh, and fix all its callers",
            ("old", "fresh"),
        ),
        (cues.renaming, "old is a bad name; call it fresh", ("old", "fresh")),
        (partial(cues.name_of_new, "component"), "Make a web component, a-tip, to say Hi", "a-tip"),
        (partial(cues.name_of_new, "component"), "Add a component called Tip", "Tip"),
        (cues.wants_another_check, "The box takes a blank name", True),
        (cues.exceptions_seen, "It gives KeyError; raise ValueError instead", ["KeyError"]),
        (cues.deleting, "Remove a.js from the page", None),
        (cues.moving, "Move a.js to lib and make it async", None),
        (cues.kind_of_new_file, "I need a user-card component under the heading", "component"),
        (cues.kind_of_new_file, "Put a <user-card> element at the top", "component"),
        (cues.kind_of_new_file, "I want a page title in red", None),
        (cues.reports_a_result, 'The bill says "1 items"', True),
        (cues.reports_a_result, "A button that says Go", False),
        (cues.wants_another_check, "Blank names get saved", True),
        (cues.wants_another_check, "It should be possible to save blank names", False),
        (cues.refuses_zero_and_below, "It accepts zero and negative ages", True),
        (cues.refuses_zero_and_below, "Refuse negative ages, but not zero", False),
        (cues.moves_files, "remove the border from the page", False),
        (cues.plainly_a_web_page, "a page with two buttons", True),
        (cues.plainly_a_web_page, "a Python script that fetches a page", False),
        (cues.has_several_demands, "add a count and show it", True),
        (cues.has_several_demands, "reject zero and negative values", False),
        (cues.demands_in, "Add a count, then show it", ["Add a count", "show it"]),
        (
            cues.demands_in,
            "Sort by name, and end with a total",
            ["Sort by name", "end with a total"],
        ),
        (cues.wants_another_check, "The form accepts an age of 900", True),
        (cues.wants_another_check, "Don't allow blank names", True),
        (cues.wants_another_check, "Ages over 99 are rejected", False),
        (cues.wants_another_check, "It should accept decimals", False),
        (cues.changes_a_value, "Parking costs 3 an hour", True),
        (cues.changes_a_value, "Return 0 if it is empty", False),
        (cues.routine_wished_for, "Add peek(n) to the stack", "peek"),
        (cues.routine_wished_for, "Add a check using isNaN()", None),
    ],
)
def test_cues(cue, message, expected):
    assert cue(message) == expected
