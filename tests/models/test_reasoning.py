import pytest

from orchestrator.models.protocol import Text, Thinking
from orchestrator.models.reasoning import ReasoningSplitter
from tests.support.asking import Heard

FILE = 'File: a.py\n````\n```\n</think>\n```\nTAG = "<think>"\n````\n'


def split(text, size, *, hold=False, cut_off=False):
    splitter = ReasoningSplitter(hold=hold)
    pieces = [Text(text[start : start + size]) for start in range(0, len(text), size)]
    return [out for piece in pieces for out in splitter.feed(piece)] + [
        *splitter.close(cut_off=cut_off)
    ]


@pytest.mark.parametrize("hold", [False, True])
@pytest.mark.parametrize(
    ("raw", "thinking", "text"),
    [
        ("  Plain <b>text</b>\n", "", "  Plain <b>text</b>\n"),
        ("<thin", "", "<thin"),
        ("\n", "", "\n"),
        ("<think>a < b</think>\n\n  Yes", "a < b", "  Yes"),
        ("\n<thinking>Hm</thinking>Yes", "Hm", "Yes"),
        ("[THINK]Hm[/THINK]Yes", "Hm", "Yes"),
        ("<think>Never ends</thi", "Never ends</thi", ""),
        ("<think>Hm</think>\n" + FILE, "Hm", FILE),
        ("Draft:\n```\nx\n```\n</think>\n\n" + FILE, "Draft:\n```\nx\n```\n", FILE),
    ],
)
def test_the_parts_do_not_depend_on_where_chunks_end(raw, thinking, text, hold):
    for size in range(1, len(raw) + 1):
        heard = Heard()
        for chunk in split(raw, size, hold=hold):
            heard.add(chunk)
        assert (heard.thinking, heard.text) == (thinking, text)


@pytest.mark.parametrize("reply", [FILE, "It ends with </think>, as usual."])
def test_a_reply_may_hold_the_tags(reply):
    assert "".join(chunk.text for chunk in split(reply, 3) if isinstance(chunk, Text)) == reply


def test_held_reasoning_is_never_text():
    assert split("So.</think>Yes", 20, hold=True) == [Thinking("So."), Text("Yes")]
    assert split("So, if", 2, hold=True, cut_off=True) == [Thinking("So, if")]


def test_nothing_is_held_once_the_server_parts_the_reasoning_itself():
    splitter = ReasoningSplitter(hold=True)
    assert [*splitter.feed(Thinking("Hm")), *splitter.feed(Text("Y"))] == [
        Thinking("Hm"),
        Text("Y"),
    ]
