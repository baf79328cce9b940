"""Finds a button that a small model added and left idle. The warning draws one more step."""

import re
from collections.abc import Iterator

from orchestrator.core.findings import Finding
from orchestrator.index.imports.references import HTML, JAVASCRIPT
from orchestrator.pipeline.guided import cues
from orchestrator.pipeline.snapshot import text_of
from orchestrator.pipeline.work import Work

_FORM = re.compile(r"<form\b.*?</form>", re.S)
_PLAIN_BUTTON = re.compile(r"""<button\b(?![^>]*\s(?:on\w+|data-[\w-]+)=)[^>]*\sid=["']([\w-]+)""")
_INLINE_SCRIPT = re.compile(r"<script\b[^>]*>(.*?)</script>", re.S)


def idle_buttons(work: Work) -> list[Finding]:
    if not cues.wants_a_working_button(work.message):
        return []
    pages = (path for path in work.draft.changes if path.endswith(HTML))
    return [finding for page in pages for finding in _idle_in(work, page)]


def _idle_in(work: Work, page: str) -> Iterator[Finding]:
    before, after = text_of(work.draft.original, page), text_of(work.draft.tree, page)
    scripts = [path for path in work.index.imports_of(page) if path.endswith(JAVASCRIPT)]
    others = [path for path in work.draft.changes if path.endswith(JAVASCRIPT)]
    texts = [text_of(work.draft.tree, path) for path in (*scripts, *others)]
    code = "\n".join([*texts, *_INLINE_SCRIPT.findall(after)])
    # A script may also find the button by its tag.
    if re.search(r"""\(["']button["']""", code):
        return
    for name in _PLAIN_BUTTON.findall(_FORM.sub("", after)):
        is_used = re.search(rf"""["'`#]{name}["'`]|\b{name}\.(?:on|addEvent)""", code)
        if not is_used and name not in _PLAIN_BUTTON.findall(before):
            message = f"The button `{name}` does nothing when it is clicked."
            yield Finding(page, None, "idle_button", message, "warning", tuple(scripts[-1:]))
