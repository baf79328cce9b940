"""Layer 6: questions about the code, answered from the files that an edit would load."""

import asyncio
import re
from dataclasses import replace

from orchestrator.core.events import Analyzing, Answer, Result
from orchestrator.pipeline import prompts
from orchestrator.pipeline.choice import choose_files, earlier_exchanges, shortlist
from orchestrator.pipeline.context import Choice, ShownFile
from orchestrator.pipeline.work import Work

MOST_REFERENCES = 4
_REFERENCE = re.compile(r"((?:[\w@.\[\]-]+/)*[\w@.-]+\.\w+):(\d{1,7})")


async def answer_about_code(work: Work) -> Answer:
    work.emit(Analyzing())
    if not await work.load(await choose_files(work, ask_intent=False)):
        ranked = await asyncio.to_thread(shortlist, work)
        await work.load(Choice(ranked[:2], "ranking"))
    shown = work.context.shown
    if not shown:
        return Answer("This project has no code to read yet.", "code")
    # A small model miscounts lines even when they are numbered, so the index cites for it.
    numbered = not work.guided
    question = prompts.user(
        "code_question",
        signatures=work.context.signatures(
            other for path in shown for other in work.index.imports_of(path)
        ),
        files=[_numbered(file) if numbered and file.whole else file for file in shown.values()],
        earlier=earlier_exchanges(work),
        question=work.message,
        numbered=numbered,
    )
    return _with_references(work, await work.calls.say("answer", [question]))


def _numbered(file: ShownFile) -> ShownFile:
    lines = enumerate(file.text.removesuffix("\n").split("\n"), 1)
    return replace(file, text="\n".join(f"{number} {line}" for number, line in lines))


def _with_references(work: Work, text: str) -> Answer:
    """Keep only the references that are real. With none, cite what the answer names."""
    project, files = work.job.project.name, work.index.files()
    cited: list[Result] = []

    def check(match: re.Match[str]) -> str:
        name, line = match[1], int(match[2])
        paths = [p for p in (*work.context.shown, name) if f"/{p}".endswith(f"/{name}")]
        if paths[0] not in files or not 0 < line <= files[paths[0]].lines:
            return name
        cited.append(Result("file", paths[0].rpartition("/")[2], project, paths[0], line))
        return f"{paths[0]}:{line}"

    text = _REFERENCE.sub(check, text)
    if not cited:
        words = set(re.findall(r"[\w$-]+", text))
        cited = [
            Result(symbol.kind, symbol.name, project, path, symbol.line)
            for path in work.context.shown
            for symbol in (files[path].symbols if path in files else ())
            if symbol.name in words
        ][:MOST_REFERENCES] or [
            Result("file", path, project, path, 1) for path in work.context.shown
        ]
        text += "\n\nSee " + ", ".join(f"{item.path}:{item.line}" for item in cited) + "."
    return Answer(text, "code", results=tuple(dict.fromkeys(cited)))
