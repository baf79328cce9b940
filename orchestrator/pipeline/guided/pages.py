"""Builds a page in steps: its markup, what it shows, and then one button at a time.

Each piece is tried in the browser with all that came before, so a wrong one costs only itself.
"""

import json
import posixpath
import re
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from orchestrator.checks.page_steps import MISSING, PageStep
from orchestrator.index.imports.references import HTML, references
from orchestrator.pipeline import prompts
from orchestrator.pipeline.actions.observation import Observation
from orchestrator.pipeline.actions.table import report
from orchestrator.pipeline.dialects import PAGE
from orchestrator.pipeline.draft import Draft
from orchestrator.pipeline.effort import effort_of
from orchestrator.pipeline.guided.completion import Completion, start_of
from orchestrator.pipeline.guided.fitting import put
from orchestrator.pipeline.guided.parts import parts_of
from orchestrator.pipeline.guided.planning import Step
from orchestrator.pipeline.guided.sampling import Rating, best_of
from orchestrator.pipeline.literals import quotes_in
from orchestrator.pipeline.reproduction import account_of
from orchestrator.pipeline.snapshot import text_of
from orchestrator.pipeline.work import Work
from orchestrator.runtime.examples import Outcome
from orchestrator.runtime.session import NotRunError

SCRIPT = "app.js"
LONGEST_FILE, LONGEST_PIECE, LINES_SHOWN, MOST_BUTTONS = 3000, 700, 80, 20
LONGEST_TEXT = 40
AT_ONCE, LATER = "as soon as it opens", "only after something happens"
RENDER = (
    "// Shows the state and the fields' values. It runs after every change.\nfunction render() {\n"
)
_FIELDS = ("input", "textarea", "select")
_TYPED = ("", "text", "number", "search")
_SLIPS = (PageStep("expect no", "NaN"), PageStep("expect no", "undefined"))
_TAG = re.compile(r"<([a-z]\w*)([^<>]*)>([^<]*)")
_ATTRIBUTE = re.compile(r"""\s([\w-]+)=(["'])(.*?)\2""")
_HANDLER = re.compile(r"""\son\w+=(["']).*?\1""")
_BINDING = r"""(?:const|let|var) ([\w$]+) = document\.getElementById\(["']{}["']\)(?!\.)"""
_END_OF_MARKUP = re.compile(r"<script|<style|</body|^```", re.M)
_END_OF_STATE = re.compile(r"^(?!let |const |var |[\s\]})]).{6}|^```", re.M)
_END_OF_BLOCK = re.compile(r"^(?:\}|```)", re.M)


@dataclass(frozen=True, slots=True)
class _Element:
    tag: str
    attributes: dict[str, str]
    text: str

    @property
    def id(self) -> str:
        return self.attributes.get("id", "")

    @property
    def is_button(self) -> bool:
        return self.tag == "button" or self.attributes.get("type") in ("button", "submit")

    @property
    def is_field(self) -> bool:
        return self.tag in _FIELDS and not self.is_button

    @property
    def binding(self) -> str:
        """Told of its text, the model keeps the words around a value."""
        is_output = self.text and not (self.is_button or self.is_field)
        shows = f" // {' '.join(self.text.split())[:LONGEST_TEXT]}" if is_output else ""
        return f"const {self.variable} = {_look_up(self.id)};{shows}\n"

    @property
    def variable(self) -> str:
        first, *rest = [word for word in re.split(r"[\W_]", self.id) if word] or [self.tag]
        return f"{'_' * first[0].isdigit()}{first}{''.join(map(str.capitalize, rest))}El"


async def write_markup(reply: Completion, head: str) -> str:
    """Left to itself, a small model writes styles at length and puts its script off for later."""

    def end_of_markup(text: str) -> int | None:
        return match.end() if (match := _END_OF_MARKUP.search(text)) else None

    written = await reply.add(f"```html\n{head}", LONGEST_FILE, end_of_markup)
    body = _HANDLER.sub("", written[: start_of(_END_OF_MARKUP.search(written))].rstrip())
    has_script = written.endswith("<script") or any(e.is_button or e.is_field for e in _read(body))
    # With no place for a text that comes later, the script would write it over another.
    has_more_to_say = any(quote not in body for quote in quotes_in(reply.work.message))
    if has_script and has_more_to_say and 'id="message"' not in body:
        body += '\n  <p id="message"></p>'
    tag = f'\n  <script src="{SCRIPT}"></script>' * has_script
    return f"{head}{_with_ids(body)}{tag}\n</body>\n</html>\n"


def page_of(draft: Draft, script: str) -> str:
    """The changed page whose last script this is."""
    pages = (path for path in draft.changes if path.endswith(HTML))
    return next((page for page in pages if _script_of(draft, page) == script), "")


def dead_buttons(draft: Draft) -> Iterator[Step]:
    """A step for each new button that no script listens to."""
    for page in [path for path in draft.changes if path.endswith(HTML)]:
        if (script := _script_of(draft, page)) and draft.tree.is_file(script):
            old = {element.id for element in _read(text_of(draft.original, page))}
            for button in _buttons(draft, page):
                if button.id not in old and not _is_wired(draft, page, button):
                    yield Step("handle", script, name=button.id)


@dataclass
class ScriptWriter:
    work: Work
    repair: Step | None = None
    """An edit of the first piece with which the page went wrong, if it still does."""
    _is_at_once: dict[str, bool] = field(default_factory=dict)

    async def begin(self, reply: Completion, page: str, script: str) -> None:
        """Its state, and the function that shows it. Raises UnusableError."""
        self.repair = None
        elements = [each for each in _read(self.work.draft.text(page)) if each.id]
        head = "".join({each.variable: each.binding for each in elements}.values())
        fields = [each.variable for each in elements if each.is_field]
        is_form = fields or any(each.is_button for each in elements)

        async def write(reply: Completion) -> str:
            if not is_form or any(each.tag == "canvas" for each in elements):
                return head + await reply.code(f"```js\n{head}\n", LONGEST_FILE)
            opening = f"{head}\n// State, apart from what the fields hold\n"
            state = await _up_to(_END_OF_STATE, reply, f"```js\n{opening}")
            so_far = f"{opening}{state.rstrip()}\n\n" if state.strip() else f"{head}\n"
            reply.text = ""
            body = await _up_to(_END_OF_BLOCK, reply, f"```js\n{so_far}{RENDER}")
            listeners = "".join(f'{name}.addEventListener("input", render);\n' for name in fields)
            return f"{so_far}{RENDER}{body}}}\n\n{listeners}render();\n"

        await self._add(reply, page, script, write)

    async def handle(self, reply: Completion, page: str, step: Step) -> None:
        """What one button does. Raises UnusableError."""
        text = self.work.draft.text(step.path)
        bound = re.search(_BINDING.format(re.escape(step.name)), text)
        listener = f'{bound[1] if bound else _look_up(step.name)}.addEventListener("click", '
        is_in_form = "<form" in self.work.draft.text(page)
        listener += "(event) => {\n  event.preventDefault();\n" if is_in_form else "() => {\n"
        shown = "\n".join(text.split("\n")[-LINES_SHOWN:])

        async def write(reply: Completion) -> str:
            body = await _up_to(_END_OF_BLOCK, reply, f"```js\n{shown}\n{listener}")
            body += "  render();\n" * (RENDER in text and "render()" not in body)
            return f"\n{listener}{body}}});\n"

        await self._add(reply, page, step.path, write)

    async def _add(
        self,
        reply: Completion,
        page: str,
        script: str,
        write: Callable[[Completion], Awaitable[str]],
    ) -> None:
        work, at_first = self.work, await self._at_first(page)
        walks: dict[str, list[Outcome]] = {}
        lines = work.draft.lines(script)
        end = len(lines) - (not lines[-1])

        async def place(piece: str) -> None:
            put(work.draft, script, end, end, piece.rstrip().split("\n"))

        def rate() -> Rating:
            typing, presses = list(_typing(work.draft, page)), _presses(work.draft, page)
            kept = [
                replace(s, verb="expect like") for s in at_first if typing and s.verb == "expect"
            ]
            steps = [PageStep("open", page), *at_first, *_SLIPS, *typing, *kept, *presses, *_SLIPS]
            with suppress(NotRunError):
                walk = work.job.project.gate.walk(steps, work.draft.changes, work.session)
                walks[work.draft.text(script)] = walk.outcomes
            faults = _faults(walks.get(work.draft.text(script), []))
            return Rating(not faults, len(steps) - len(faults))

        await best_of(effort_of(work.job).samples, reply, write, place, rate)
        if outcomes := walks.get(work.draft.text(script)):
            said = "\n".join(map(account_of, _faults(outcomes)))
            seen = Observation(
                f"The page goes wrong.\n{said}" if said else "The page works.", not said
            )
            report(work, "browse", {"steps": [each.statement for each in outcomes]}, seen)
            if work.is_new_project:
                self._keep_fault(outcomes, script, end)

    def _keep_fault(self, outcomes: list[Outcome], script: str, first_row: int) -> None:
        """Steps that no sample got through become the check, so that later tries mend the piece."""
        work = self.work
        if not _faults(outcomes):
            work.reproduction = self.repair = None
            return
        statements = [each.statement for each in outcomes if each.error != MISSING]
        work.reproduction = replace(work.new_check(PAGE), statements=statements)
        new = [part for part in parts_of(work.draft, script) if part.rows[-1] >= first_row]
        if new and not self.repair:
            part = max(new, key=lambda part: len(part.lines))
            line = max(part.rows[0], first_row + 1) + 1
            self.repair = Step("edit", script, part, line=line, size="block")

    async def _at_first(self, page: str) -> list[PageStep]:
        """The markup may hold a text that belongs to a later moment, or the script may lose one."""
        work, elements = self.work, _read(self.work.draft.text(page))
        texts = [e.text for e in elements if not e.is_button and e.tag != "label"]
        quotes = [quote for quote in quotes_in(work.message) if quote in texts]
        for quote in (quote for quote in quotes if quote not in self._is_at_once):
            options = [AT_ONCE, LATER]
            question = prompts.user(
                "when_shown", request=work.message, quote=quote, options=options
            )
            talk = [prompts.system("system"), question]
            self._is_at_once[quote] = await work.calls.pick("quote", talk, "when", options) != LATER
        return [PageStep("expect" if self._is_at_once[q] else "expect no", q) for q in quotes]


async def _up_to(end: re.Pattern[str], reply: Completion, opening: str) -> str:
    return await reply.add(opening, LONGEST_PIECE, lambda text: start_of(end.search(text)))


def _faults(outcomes: list[Outcome]) -> list[Outcome]:
    """A control may well be hidden at that moment."""
    return [each for each in outcomes if each.error and each.error != MISSING]


def _typing(draft: Draft, page: str) -> Iterator[PageStep]:
    for each in _read(draft.text(page)):
        if (
            each.id
            and each.tag in ("input", "textarea")
            and each.attributes.get("type", "") in _TYPED
        ):
            yield PageStep("fill", f"#{each.id}", "2")


def _presses(draft: Draft, page: str) -> Iterator[PageStep]:
    wired = (button for button in _buttons(draft, page) if _is_wired(draft, page, button))
    yield from (PageStep("press", f"#{button.id}") for button in wired)


def _buttons(draft: Draft, page: str) -> list[_Element]:
    return [each for each in _read(draft.text(page)) if each.is_button and each.id][:MOST_BUTTONS]


def _is_wired(draft: Draft, page: str, button: _Element) -> bool:
    """To look it up is not enough. Any other mention is taken for a listener."""
    scripts = [*(path for path in draft.changes if path != page), _script_of(draft, page)]
    code = "\n".join(draft.text(path) for path in scripts if not path.endswith(".css"))
    binding = re.compile(_BINDING.format(re.escape(button.id)))
    marks = [
        rf"{re.escape(name)}\??\.(?:addEventListener|onclick)" for name in binding.findall(code)
    ]
    marks.append(rf"""["'#]{re.escape(button.id)}["']""")
    marks += (
        rf"""\.{re.escape(name)}["']""" for name in button.attributes.get("class", "").split()
    )
    return "onclick" in button.attributes or bool(re.search("|".join(marks), binding.sub("", code)))


def _script_of(draft: Draft, page: str) -> str:
    loaded = references(page, draft.text(page).encode())
    names = [
        each.specifier for each in loaded if each.kind == "script" and ":" not in each.specifier
    ]
    path = posixpath.normpath(posixpath.join(posixpath.dirname(page), *names[-1:]))
    return path if names and not path.startswith(("/", "..")) else ""


def _look_up(name: str) -> str:
    return f"document.getElementById({json.dumps(name, ensure_ascii=False)})"


def _read(markup: str) -> list[_Element]:
    return [_element(match) for match in _TAG.finditer(markup)]


def _element(match: re.Match[str]) -> _Element:
    attributes = {name: value for name, _, value in _ATTRIBUTE.findall(match[2])}
    return _Element(match[1], attributes, match[3].strip())


def _with_ids(markup: str) -> str:
    """A control that has none is named after its text."""
    taken = {element.id for element in _read(markup)}

    def named(match: re.Match[str]) -> str:
        if (element := _element(match)).id or not (element.is_button or element.is_field):
            return match[0]
        stem = "-".join(re.findall("[a-z]+", element.text.lower())[:3]) or element.tag
        taken.add(name := f"{stem}-{len(taken)}" if stem in taken else stem)
        return f'<{match[1]} id="{name}"{match[2]}>{match[3]}'

    return _TAG.sub(named, markup)
