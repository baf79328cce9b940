import pytest

from tests.support.trees import applied, apply_in_memory, refusals


def reply(*hunks):
    body = "".join(f"<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n" for old, new in hunks)
    return f"File: f\n```\n{body}```\n"


@pytest.mark.parametrize(
    ("file", "search", "replace", "result"),
    [
        ("a  \nb \n", "a\nb\n", "a\nc\n", "a  \nc\n"),
        ("a\nb\n", "a \n", "c\n", "c\nb\n"),
        ("a\nb\n", "\na\n\n", "\nc\n\n", "c\nb\n"),
        ("a\n\n\nb\n", "a\nb\n", "a\n\n\nc\n", "a\n\n\nc\n"),
        ("x  = 1\n", "x = 1\n", "x = 2\n", "x = 2\n"),
        ("max_n = 1\nn = 1\n", "n = 1\n", "n = 2\n", "max_n = 1\nn = 2\n"),
        ("  go()\ngo()\n", "go()\n", "stop()\n", "  go()\nstop()\n"),
        ("f(red, 1)\n", "red\n", "blue\n", "f(blue, 1)\n"),
        ("a\nb\nc\n", "b\n", "", "a\nc\n"),
        ("a\nb", "b\n", "b\nc\n", "a\nb\nc"),
        ("a\r\nb\nc\r\n", "b\n", "x\ny\n", "a\r\nx\ny\nc\r\n"),
        ("a\rb\r", "b\n", "c\n", "a\rc\r"),
        ("\ufeffa\n", "a\n", "z\na\n", "\ufeffz\na\n"),
        ("", "", "a\n", "a\n"),
        ("<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n", None, "a\n", "a\n"),
        ("=======\nTitle\n=======\n", None, "=======\nOther\n=======\n", None),
        ("End.\n", None, "End.\n\nSupport\n=======\nAsk.\n", None),
        ("if a:\n    b\n", "  b\n", "  if c:\n    b\n", "if a:\n    if c:\n        b\n"),
        (
            "if a:\n  b\n",
            "if a:\n    b\n",
            "if a:\n    if c:\n        b\n",
            "if a:\n  if c:\n    b\n",
        ),
        ("if a:\n    b\n", "\tb\n", "\tif c:\n\t\tb\n", "if a:\n    if c:\n        b\n"),
        ("if a:\n\tb\n", "  b\n", "  if c:\n    b\n", "if a:\n\tif c:\n\t\tb\n"),
        (
            "if a:\n    b\n",
            "    if a:\n        b\n",
            "    if c:\n        d\n    e\n",
            "if c:\n    d\ne\n",
        ),
        ("if a:\n    b\n", "b\n", "    c\n", "if a:\n    c\n"),
        ("if a:\n    b\n    c\n", "b\n    c\n", "d\n    e\n", "if a:\n    d\n    e\n"),
    ],
)
def test_a_hunk_lands(file, search, replace, result):
    hunk = (file if search is None else search, replace)
    assert applied(reply(hunk), {"f": file}) == {"f": result or replace}


@pytest.mark.parametrize(
    ("file", "search", "code"),
    [
        ("  a\n    a\n", "a\n", "search_ambiguous"),
        ("f(a)\ng(a)\n", "(a)\n", "search_ambiguous"),
        ("n = 10\n", "n = 1\n", "search_not_found"),
        ("self.n = 1\n", "n = 1\n", "search_not_found"),
        ("say('a')\n", 'say("a")\n', "search_not_found"),
        ("a\n  b\n    c\n", "a\nb\nc\n", "search_not_found"),
        ("Install\n=======\nOld.\n", "Install\n=======\nInvented.\n", "search_not_found"),
        ("a\n", "", "search_empty"),
    ],
)
def test_a_hunk_is_refused(file, search, code):
    assert refusals(reply((search, "z\n")), {"f": file}) == [code]


def test_a_miss_quotes_the_nearest_lines():
    file = "import os\n\ndef total(rows):\n    return sum(rows)\n"
    _, [finding] = apply_in_memory(reply(("def total(row):\n", "x\n")), {"f": file})
    assert finding.line == 3
    assert finding.message.endswith("def total(rows):\n    return sum(rows)")


def test_hunks_may_build_on_each_other_swap_lines_or_repeat():
    assert applied(reply(("a\n", "b\n"), ("b\n", "c\n")), {"f": "a\n"}) == {"f": "c\n"}
    assert applied(reply(("a\n", "b\n"), ("b\n", "a\n")), {"f": "a\nb\n"}) == {"f": "b\na\n"}
    assert applied(reply(*[("a\n", "a\nb\n")] * 2), {"f": "a\n"}) == {"f": "a\nb\n"}
