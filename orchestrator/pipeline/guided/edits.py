"""Has the model carry out one step, with the smallest edit that could do."""

import asyncio
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from rapidfuzz import fuzz, process

from orchestrator.changes.markers import indent_of
from orchestrator.index.excerpts import relevance
from orchestrator.index.imports.references import JAVASCRIPT, PYTHON
from orchestrator.index.roles import role_of
from orchestrator.index.words import count_terms
from orchestrator.models.tokens import estimate_tokens
from orchestrator.pipeline import prompts
from orchestrator.pipeline.actions.table import perform
from orchestrator.pipeline.choice import SOURCE_ROLES
from orchestrator.pipeline.effort import effort_of
from orchestrator.pipeline.guided.completion import Completion, UnusableError, start_of
from orchestrator.pipeline.guided.conditions import add_condition, conditions_in
from orchestrator.pipeline.guided.evidence import Evidence
from orchestrator.pipeline.guided.fitting import fit, indented, is_sibling, put
from orchestrator.pipeline.guided.judging import rater
from orchestrator.pipeline.guided.new_files import EXAMPLE_TOKENS, examples_for, write_file
from orchestrator.pipeline.guided.options import adjust_result
from orchestrator.pipeline.guided.pages import ScriptWriter, page_of
from orchestrator.pipeline.guided.parts import (
    Part,
    block_around,
    parts_of,
    start_of_statement,
    statement_at,
    whole_file,
)
from orchestrator.pipeline.guided.planning import Size, Step, role_of_name
from orchestrator.pipeline.guided.sampling import Rating, best_of
from orchestrator.pipeline.guided.views import view
from orchestrator.pipeline.work import Work

SHORT_STATEMENT, SHORT_PART, LONGEST_BLOCK = 8, 14, 25
GROWTH = 350
LEAST_LIKENESS, TRIES_A_LINE, LINES_OFFERED = 75, 2, 6
INTENTION, DIAGNOSIS = "To do this, we need to", "The test fails because"
_WORD = re.compile(r"[\w$]+")


@dataclass(frozen=True, slots=True)
class Editor:
    work: Work
    evidence: Evidence
    parts: Sequence[Part]
    attempt: int
    lines_tried: Counter[tuple[Part, int]]
    scripts: ScriptWriter

    async def take(self, step: Step, variation: int) -> None:
        """Raises UnusableError. Variation 0 is the likeliest edit; each later one is another."""
        step = replace(step, part=self._as_it_is_now(step.part))
        if step.is_mechanical:
            symbol = {"symbol": step.symbol.name} if step.symbol else {}
            await self._perform(
                step.kind, path=step.path, **symbol, **{"to": step.name} if step.name else {}
            )
        elif step.kind == "handle":
            page = page_of(self.work.draft, step.path)
            await self.scripts.handle(self._script_reply(page, step, variation), page, step)
        elif step.kind == "create":
            await self._create(step, variation)
        elif step.part is None:
            raise UnusableError("The code to change is no longer there.")
        elif step.kind == "add" and step.path.endswith((*PYTHON, *JAVASCRIPT, ".css")):
            await self._append(step, step.part, variation)
        elif not await self._edit_by_example(step, step.part, variation):
            await self._edit(step, step.part, variation)

    async def _edit_by_example(self, step: Step, part: Part, variation: int) -> bool:
        """Where the check leaves less than a line to write, every other try writes only that."""
        check, option = self.work.reproduction, self.evidence.option
        if not check or step.size or variation % 2:
            return False
        reply, rate = Completion(self.work, (), self.attempt, variation), await self._rater()
        if option and option.path == part.path and part.holds(option.line):
            return await adjust_result(reply, option, self.evidence.failure, rate)
        return check.wants_error and await add_condition(reply, check, part, rate)

    async def _edit(self, step: Step, part: Part, variation: int) -> None:
        size = self._size(step, part, variation)
        reply = self._reply([part], prompts.render("edit", note=step.note), variation)
        thought, span = await self._thought(reply, variation), range(len(part.lines))
        if len(span) > 1 and (size != "block" or len(span) > LONGEST_BLOCK):
            at, thought = await self._line(step, part, size, reply, thought)
            span = (
                block_around(part, at, LONGEST_BLOCK) if size == "block" else statement_at(part, at)
            )
            span = span if size == "block" or len(span) <= SHORT_STATEMENT else range(at, at + 1)
        conditions = conditions_in(self.work.draft, part) if size == "condition" else ()
        condition = next((each for each in conditions if each.row == part.rows[span.start]), None)
        span = span[:1] if condition else span

        async def write(reply: Completion) -> str:
            if not condition:
                return await _written(reply, thought, part, span, size)
            begun = condition.opening(self.work.draft)
            return begun + await reply.line(_lead_in(reply, thought, part, span, size) + begun)

        async def place(code: str) -> None:
            anchor, is_added = span, size == "insertion"
            if not (is_added or condition) and is_sibling(part, span, code, self.work.message):
                anchor, is_added = statement_at(part, span.start), True
                if "\n" not in code.strip():
                    code += await _written(reply, thought, part, anchor, "insertion", begun=code)
            await self._put(part, anchor[len(anchor) :] if is_added else anchor, code)

        is_cheap = size != "block" and role_of(part.path) in SOURCE_ROLES
        count = effort_of(self.work.job).samples if is_cheap else 1
        await best_of(count, reply, write, place, await self._rater())

    async def _rater(self) -> Callable[[], Rating]:
        return await asyncio.to_thread(rater, self.work, self.evidence)

    async def _line(
        self, step: Step, part: Part, size: Size, reply: Completion, thought: str
    ) -> tuple[int, str]:
        """Where to edit, and the thought if it led there."""
        at = None if reply.variation else self._line_that_raised(step, part)
        if at is None:
            reply.text, fence = thought, prompts.opening(part.path, part.text)
            at = _line_meant(part, await reply.line(f"{_wording(size)[0]} this line:\n{fence}"))
            at = at if at in self._suspect_lines(part) else None
        if at is None and not self.evidence.failure:
            # Nothing says that an earlier try was in the wrong place.
            at = next((line for where, line in self.lines_tried if where == part), None)
        if at is None or self.lines_tried[part, at] >= TRIES_A_LINE:
            at, thought = await self._another_line(step, part, size), ""
        self.lines_tried[part, at] += 1
        return start_of_statement(self.work.draft, part, at, SHORT_STATEMENT), thought

    async def _another_line(self, step: Step, part: Part, size: Size) -> int:
        """Left to quote one, a model comes back to the same line, or to one from the request."""
        lines = {part.lines[at].strip(): at for at in self._suspect_lines(part)}
        lines = {line: at for line, at in lines.items() if _WORD.search(line)}
        if not self.evidence.failures:  # The request then says what it is about.
            scores = relevance(list(lines), [""] * len(lines), self.evidence.query)
            least = min(sorted(scores, reverse=True)[:LINES_OFFERED], default=0)
            near = zip(lines.items(), scores, strict=True)
            lines = {line: at for (line, at), score in near if score >= least}
        fewest = min((self.lines_tried[part, at] for at in lines.values()), default=0)
        fresh = [line for line, at in lines.items() if self.lines_tried[part, at] == fewest]
        task = prompts.render("line", note=step.note, is_insertion=size == "insertion")
        talk = view(self.work, self.evidence, [part], task)
        if not (fresh and (picked := await self.work.calls.pick("line", talk, "line", fresh))):
            raise UnusableError("The line that was quoted is not there.")
        return lines[picked]

    async def _thought(self, reply: Completion, variation: int) -> str:
        """A sentence before the edit. It helps as often as it misleads, so tries take turns."""
        openings = (INTENTION, "", DIAGNOSIS, "") if self.evidence.failure else (INTENTION, "")
        if not (opening := openings[variation % len(openings)]):
            return ""
        await reply.sentence(opening)
        return f"{reply.text}.\n\n"

    async def _put(self, part: Part, span: range, code: str) -> None:
        """A definition that comes back with a name from the request is renamed, or is a new one."""
        draft, old = self.work.draft, part.symbol
        before, names = dict(draft.changes), {s.name for s in draft.symbols(part.path)}
        fit(draft, part, span, code)
        now, words = draft.symbols(part.path), _WORD.findall(self.work.message)
        asked = [s for s in now if s.name not in names and s.name in words]
        if not old or any(s.name == old.name for s in now) or len(asked) != 1:
            return
        new = draft.lines(part.path)[asked[0].line - 1 : asked[0].end_line]
        draft.changes = before
        # A rename takes the tests along, so they could not object to one that nobody asked for.
        is_spoken_of = count_terms(old.name).keys() <= count_terms(self.work.message).keys()
        if not is_spoken_of or await role_of_name(self.work, asked[0].name, old.name) != "rename":
            new = [line for line in new if not line or line not in part.remarks.split("\n")]
            put(draft, part.path, old.end_line, old.end_line, _spaced(part.path, new))
            return
        await self._perform("rename", path=part.path, symbol=old.name, to=asked[0].name)
        with suppress(UnusableError):  # The name may be all that changed.
            fit(draft, part, span, code)

    def _suspect_lines(self, part: Part) -> list[int]:
        """Those that ran when it failed. If that is not known, any of them."""
        every = [at for at, line in enumerate(part.lines) if line.strip()]
        suspects = {} if part.path in self.work.draft.changes else self.evidence.suspects
        return [at for at in every if (part.path, part.rows[at] + 1) in suspects] or every

    def _line_that_raised(self, step: Step, part: Part) -> int | None:
        if step.line and step.line - 1 in part.rows:
            return part.rows.index(step.line - 1)
        for path, line in self.evidence.frames[:1]:
            if path == part.path and path not in self.work.draft.changes and line - 1 in part.rows:
                return part.rows.index(line - 1)
        return None

    def _size(self, step: Step, part: Part, variation: int) -> Size:
        """A rewrite drifts into lines that were right, so only a short part begins with one."""
        sizes: tuple[Size, ...] = ("line", "insertion", "block", "condition")
        if step.size and not variation:
            return step.size
        if self.evidence.failures:
            sizes = ("line", "condition", "insertion", "line", "block")
        elif step.kind == "add":
            sizes = ("insertion", "block")
        elif len(part.lines) <= SHORT_PART and part.symbol:
            sizes = ("block", "line", "block")
        return sizes[variation % len(sizes)]

    async def _append(self, step: Step, like: Part, variation: int) -> None:
        """A new definition, at the end of its class or after the file's last one."""
        draft, is_python = self.work.draft, step.path.endswith(PYTHON)
        lines, symbols = draft.lines(step.path), draft.symbols(step.path)
        owner = next(
            (s for s in symbols if step.symbol and s.full_name == step.symbol.full_name), None
        )
        members = [s for s in symbols if s.parent == (owner.full_name if owner else None)]
        members = [s for s in members if s.kind not in ("variable", "constant", "field")]
        end = len(lines) - (not lines[-1])
        at = max((s.end_line for s in members), default=end) if owner or is_python else end
        indent = indent_of(lines[members[0].line - 1]) if members and owner else ""
        start = indent + _opening(step, "\n".join(lines), is_member=bool(indent))
        others = dict.fromkeys([*_namesake(parts_of(draft, step.path), step.name), *self.parts])
        alike = [p for p in others if p.path == step.path and p.name != like.name]
        parts = sorted([like, *_within(alike, EXAMPLE_TOKENS // 2)], key=lambda part: part.rows)
        reply = self._reply(parts, prompts.render("add", step=step), variation)
        code = await reply.add(
            prompts.opening(step.path) + start, 2 * GROWTH, _end_of_definition(indent, start)
        )
        new = indented((start + code).strip("\n").split("\n"), indent)
        put(draft, step.path, at, at, _spaced(step.path, new))

    async def _create(self, step: Step, variation: int) -> None:
        if self.work.is_new_project and (page := page_of(self.work.draft, step.path)):
            await self.scripts.begin(self._script_reply(page, step, variation), page, step.path)
            return
        examples = examples_for(self.work, step.path) or _within(self.parts, EXAMPLE_TOKENS)
        start = _opening(step, "", is_member=False) if step.path.endswith(PYTHON) else ""
        if start and not self.work.draft.text(step.path):
            # Left the whole file, a small model defines anew all that it could import.
            reply = self._reply(examples, prompts.render("add", step=step), variation)
            opening, end_of = prompts.opening(step.path) + start, _end_of_definition("", start)
            content = f"{start}{(await reply.add(opening, 2 * GROWTH, end_of)).rstrip()}\n"
        else:
            content = await write_file(
                self.work, step, lambda task: self._reply(examples, task, variation)
            )
        await self._perform("write", path=step.path, content=content)

    def _script_reply(self, page: str, step: Step, variation: int) -> Completion:
        """The same prompt for each piece, so that the server reads it once."""
        parts = _within([whole_file(self.work.draft, page)], 2 * EXAMPLE_TOKENS)
        task = prompts.render("create", step=replace(step, note=""), current="")
        return self._reply(parts, task, variation)

    def _reply(self, parts: Sequence[Part], task: str, variation: int) -> Completion:
        messages = view(self.work, self.evidence, parts, task)
        return Completion(self.work, messages, self.attempt, variation)

    async def _perform(self, action: str, **arguments: str) -> None:
        if not (seen := await perform(self.work, action, arguments)).ok:
            raise UnusableError(seen.text)

    def _as_it_is_now(self, part: Part | None) -> Part | None:
        """Earlier steps may have moved it, or changed it."""
        if part is None:
            return None
        name = part.symbol and part.symbol.full_name
        same = (
            p
            for p in parts_of(self.work.draft, part.path)
            if (p.symbol and p.symbol.full_name) == name
        )
        return min(same, key=lambda other: abs(other.rows[0] - part.rows[0]), default=None)


def _wording(size: Size) -> tuple[str, str]:
    return ("After", "add") if size == "insertion" else ("Replace", "with")


async def _written(
    reply: Completion, thought: str, part: Part, span: range, size: Size, begun: str = ""
) -> str:
    opening = _lead_in(reply, thought, part, span, size) + begun
    limit = estimate_tokens("\n".join(part.lines[span.start : span.stop])) + GROWTH
    return await reply.code(opening, limit, prompts.fence_for(part.text))


def _lead_in(reply: Completion, thought: str, part: Part, span: range, size: Size) -> str:
    """Has the reply quote the old lines, and returns what comes between them and the new."""
    old, (verb, joint) = "\n".join(part.lines[span.start : span.stop]), _wording(size)
    fence = prompts.opening(part.path, part.text)
    reply.text = f"{thought}{verb} {'these lines' if len(span) > 1 else 'this line'}:\n{fence}{old}"
    return f"\n{prompts.fence_for(part.text)}\n{joint}:\n{fence}"


def _line_meant(part: Part, quoted: str) -> int | None:
    lines = [line.strip() for line in part.lines]
    best = process.extractOne(quoted.strip(), lines, scorer=fuzz.ratio, score_cutoff=LEAST_LIKENESS)
    return best[2] if best and quoted.strip() else None


def _namesake(parts: Sequence[Part], name: str) -> list[Part]:
    """The definition whose name is most like a new one's is its best example."""
    names = {part: part.symbol.name for part in parts if part.symbol and part.is_whole}
    best = process.extractOne(name, names, scorer=fuzz.ratio, score_cutoff=LEAST_LIKENESS)
    return [best[2]] if best else []


def _spaced(path: str, definition: list[str]) -> list[str]:
    return [""] * (2 if path.endswith(PYTHON) and not indent_of(definition[0]) else 1) + definition


def _within(parts: Sequence[Part], tokens: int) -> list[Part]:
    kept = []
    for part in parts:
        if (cost := estimate_tokens(part.text)) <= tokens:
            kept.append(part)
            tokens -= cost
    return kept


def _opening(step: Step, file: str, *, is_member: bool) -> str:
    """Up to the end of the name, where the language leaves no doubt about it."""
    if not step.name[:1].islower() and not step.name.startswith("_"):
        return ""
    if step.path.endswith(PYTHON):
        return f"def {step.name}"
    if is_member or step.path.endswith(".css"):
        return step.name
    if ".prototype." in file:
        return ""
    return "export " * bool(re.search("^export ", file, re.M)) + f"function {step.name}"


def _end_of_definition(indent: str, start: str) -> Callable[[str], int | None]:
    """At the closing fence. If its opening was given, also at the next line that is not its own."""
    beyond = rf"|(?<=\n)[ \t]{{0,{len(indent)}}}[^\s)}}\]]" if start.strip() else ""
    outer_brace = rf"|(?<=\n)[ \t]{{0,{len(indent) - 1}}}\}}" if indent else ""
    pattern = re.compile(rf"(?<=\n)```{beyond}{outer_brace}")
    return lambda text: start_of(pattern.search(text))
