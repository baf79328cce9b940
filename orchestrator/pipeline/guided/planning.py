"""Has the model choose a few steps, among those that the evidence makes possible."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Literal

from orchestrator.core.records import Message
from orchestrator.index.clues import bounded
from orchestrator.index.excerpts import relevance
from orchestrator.index.grammars import language_of
from orchestrator.index.symbols import Symbol
from orchestrator.pipeline import prompts
from orchestrator.pipeline.calls import record_of
from orchestrator.pipeline.choice import named_files
from orchestrator.pipeline.guided.evidence import Evidence
from orchestrator.pipeline.guided.parts import Part, parts_of
from orchestrator.pipeline.history import earlier_exchanges
from orchestrator.pipeline.work import Work

Size = Literal["line", "insertion", "condition", "block"]
MOST_STEPS, PATHS_ASKED = 3, 2
DONE = "no other step"
SHOWN_WHOLE, LINES_SHOWN, LONGEST_LINE = 3, 2, 100
_WORD = re.compile(r"(?<![\w$])(?!\d)[\w$]+")


@dataclass(frozen=True, slots=True)
class Step:
    kind: Literal["edit", "add", "create", "handle", "rename", "move", "delete"]
    path: str
    part: Part | None = None
    """What is edited, or what an addition is modelled on."""
    symbol: Symbol | None = None
    """What is renamed, or the class that gets an addition."""
    name: str = ""
    """The new name, the new path, or the id of the button to handle."""
    note: str = ""
    """The finding that called for this step."""
    line: int | None = None
    size: Size | None = None
    """Where the first try edits, and how much, if that is known."""

    @property
    def is_mechanical(self) -> bool:
        """Whether an action does all of it, and the model writes nothing."""
        return self.kind in ("rename", "move", "delete")

    def __str__(self) -> str:
        subject = self.symbol.full_name if self.symbol else self.path
        match self.kind:
            case "edit" if self.part:
                return f"edit {self.part.name}" + f" in {self.path}" * bool(self.part.symbol)
            case "add":
                return f"add {self.name or 'new code'} to {subject}"
            case "create":
                return f"create {self.path or 'a new file'}"
        return f"{self.kind} {subject}" + f" to {self.name}" * bool(self.name)


async def choose_steps(work: Work, evidence: Evidence, parts: Sequence[Part]) -> list[Step]:
    options = await _narrowed(work, _options(work, evidence, parts))
    question = prompts.user(
        "choose_steps",
        earlier=earlier_exchanges(work),
        request=work.message,
        failure=evidence.failure,
        options=[(label, _glimpse(step, evidence)) for label, step in options.items()],
    )
    talk = [prompts.system("system"), question]
    label = await work.calls.pick("plan", talk, "step", list(options)) or next(iter(options))
    steps = [await _completed(work, options[label], talk)]
    while len(steps) < MOST_STEPS and (more := _sequels(work, evidence, options, steps)):
        talk += [Message("assistant", label), prompts.user("next_step", options=[*more, DONE])]
        label = await work.calls.pick("plan", talk, "step", [*more, DONE]) or DONE
        if label == DONE:
            break
        steps.append(options[label])
    return steps


async def _narrowed(work: Work, options: Mapping[str, Step]) -> Mapping[str, Step]:
    """Offered both, a small model edits an old function where a new one or a new name is wanted."""
    name = next((step.name for step in options.values() if step.kind == "add"), "")
    renames = {label: step for label, step in options.items() if step.kind == "rename"}
    old = next((step.symbol.name for step in renames.values() if step.symbol), "")
    role = await role_of_name(work, name, old) if name or old else "use"
    if role == "add":
        return {
            label: replace(step, name=name)
            for label, step in options.items()
            if step.name == name or step.kind == "create"
        }
    return renames if role == "rename" else options


async def role_of_name(work: Work, name: str, old: str) -> str:
    """What the request means by a name that the project lacks, or has: add, rename or use."""
    roles = {f"change how {old} works": "use", f"rename {old}": "rename"}
    if name:
        new = [(f"add a function {name}", "add"), (f"add an option or argument {name}", "use")]
        # In doubt a small model takes the first, so that goes by how the name is written.
        is_callable = f"{name}(" in work.message or f".{name}" in work.message
        roles = dict(new if is_callable else reversed(new)) | {f"use a library's {name}": "use"}
        roles |= {f"rename {old} to {name}": "rename"} if old else {}
    question = prompts.user("new_name", request=work.message, roles=roles)
    picked = await work.calls.pick("name", [prompts.system("system"), question], "role", [*roles])
    return roles.get(picked or "", "use")


def _sequels(
    work: Work, evidence: Evidence, options: Mapping[str, Step], steps: Sequence[Step]
) -> list[str]:
    """A small model takes any step that it is offered, so only what the request names is."""
    if evidence.failures or evidence.frames or steps[0].kind not in ("edit", "create"):
        return []
    words = {word.strip(".,:;!?") for word in work.message.lower().split()}
    named, taken = named_files(work).files, {step.path for step in steps}
    return [
        label
        for label, step in options.items()
        if step.kind == "edit" and step.part and step.path not in taken
        if step.part.symbol in evidence.named
        or step.path in named
        or PurePosixPath(step.path).stem.lower() in words
    ]


def _options(work: Work, evidence: Evidence, parts: Sequence[Part]) -> Mapping[str, Step]:
    steps = [Step("edit", part.path, part) for part in parts]
    if (evidence.failures or evidence.option) and steps:
        return {str(step): step for step in steps}
    # A name that is given a value is a parameter's, not a definition's.
    names = [name for name in evidence.new_names if f"{name}=" not in work.message][:2]
    homes = list(dict.fromkeys(part.path for part in parts))
    for part in [next(p for p in parts if p.path == path) for path in homes[: 2 if names else 1]]:
        owners = [s for s in work.draft.symbols(part.path) if s.kind == "class"]
        owner = next((s for s in owners if s in evidence.named), None) or next(
            (s for s in owners if part.symbol and s.full_name == part.symbol.parent), None
        )
        for name in names if language_of(part.path) else ():
            steps += [Step("add", part.path, part, owner, name)] if owner else []
            steps.append(Step("add", part.path, part, None, name))
        steps += [] if names else [Step("add", part.path, part)]
    steps.append(Step("create", "", parts[0] if parts else None))
    steps += [Step("rename", symbol.module, symbol=symbol) for symbol in evidence.named[:2]]
    for path in named_files(work).files[:2]:
        steps += [Step("move", path), Step("delete", path)]
    return {str(step): step for step in steps}


def _glimpse(step: Step, evidence: Evidence) -> list[str]:
    """Of the part to edit: all of a short one, or else the lines that fit the request best."""
    code = step.part.lines if step.part and step.kind == "edit" else ()
    lines = [line.strip()[:LONGEST_LINE] for line in code]
    lines = [line for line in dict.fromkeys(lines) if any(map(str.isalnum, line))]
    if len(lines) <= SHOWN_WHOLE:
        return lines
    scores = relevance(lines, [""] * len(lines), evidence.query)
    best = sorted(range(len(lines)), key=lambda at: -scores[at])[:LINES_SHOWN]
    return [lines[at] for at in sorted(best)]


async def _completed(work: Work, step: Step, talk: Sequence[Message]) -> Step:
    """Ask for the name that the step still lacks."""
    if step.kind not in ("create", "rename", "move"):
        return step
    asked = [*talk, Message("assistant", str(step)), prompts.user("name", step=step, taken="")]
    if step.symbol:
        words = dict.fromkeys(_WORD.findall(bounded(work.message)))
        others = [word for word in words if word != step.symbol.name][:200]
        return replace(step, name=await work.calls.pick("name", asked, "name", others) or "")
    if step.kind == "create":
        return await _with_new_path(work, step, asked)
    path = await ask_for_path(work, asked)
    folder, name = posixpath.split(step.path)
    if not posixpath.splitext(path)[1]:
        path = posixpath.join(path, name)
    return replace(step, name=path if "/" in path else posixpath.join(folder, path))


async def _with_new_path(work: Work, step: Step, talk: Sequence[Message]) -> Step:
    """A small model names a file that it has just read of. That one is never written over."""
    for _ in range(PATHS_ASKED):
        path = _in_a_known_folder(work, await ask_for_path(work, talk), step.part)
        if path not in work.paths():
            return replace(step, path=path, part=None)
        talk = [*talk[:-1], prompts.user("name", step=step, taken=path)]
    parts = parts_of(work.draft, path) if work.context.can_show(path) else []
    return replace(step, kind="add" if parts else "create", path=path, part=[None, *parts][-1])


def _in_a_known_folder(work: Work, path: str, near: Part | None) -> str:
    """A folder that neither the project nor the request has is made up."""
    folder, name = posixpath.split(path)
    known = {posixpath.dirname(other) for other in work.paths()}
    if folder in known or posixpath.basename(folder).lower() in work.message.lower() or not near:
        return path
    return posixpath.join(posixpath.dirname(near.path), name)


async def ask_for_path(work: Work, talk: Sequence[Message]) -> str:
    answer = await work.calls.choose("name", talk, record_of(path={"type": "string"}), 48)
    return posixpath.normpath(str(answer.get("path") or "index.html").strip()).lstrip("/")
