"""Has the model write a whole file."""

from collections.abc import Callable
from pathlib import PurePosixPath

from orchestrator.index.imports.references import HTML
from orchestrator.models.tokens import estimate_tokens
from orchestrator.pipeline import prompts
from orchestrator.pipeline.guided.completion import Completion
from orchestrator.pipeline.guided.pages import LONGEST_FILE, write_markup
from orchestrator.pipeline.guided.parts import Part, whole_file
from orchestrator.pipeline.guided.planning import Step
from orchestrator.pipeline.work import Work

EXAMPLE_TOKENS = 250


def examples_for(work: Work, path: str) -> list[Part]:
    """In a new project, the page that needs the file. Else a short file of its kind beside it."""
    if work.is_new_project:
        pages = (page for page in work.draft.changes if page.endswith(HTML) and page != path)
        return [whole_file(work.draft, page) for page in pages][:1]
    files, new = work.index.files(), PurePosixPath(path)
    siblings = [
        files[other]
        for other in work.paths()
        if other in files and other != path
        if (PurePosixPath(other).parent, PurePosixPath(other).suffix) == (new.parent, new.suffix)
    ]
    short = [f for f in siblings if not f.only_declares and f.size < EXAMPLE_TOKENS * 4]
    return [whole_file(work.draft, f.path) for f in sorted(short, key=lambda f: f.size)[:1]]


async def write_file(work: Work, step: Step, begin: Callable[[str], Completion]) -> str:
    """`begin` starts a reply to a task. A template's placeholder shows how the file opens."""
    current = work.draft.text(step.path)
    head, body, _ = current.partition("<body>\n")
    if body and step.path.endswith(HTML):
        return await write_markup(begin(prompts.render("create_page", step=step)), head + body)
    fence = "`" * (4 if step.path.endswith(".md") else 3)
    reply = begin(prompts.render("create", step=step, current=current))
    opening = fence + prompts.opening(step.path).lstrip("`")
    code = await reply.code(opening, LONGEST_FILE + estimate_tokens(current), fence)
    return f"{code.rstrip()}\n"
