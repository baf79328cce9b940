"""Has the model choose a few steps in the browser that show a request, and that fail now."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from orchestrator.checks.page_steps import MISSING, PageStep
from orchestrator.pipeline import prompts
from orchestrator.pipeline.calls import list_of, one_of, record_of, strings_in
from orchestrator.pipeline.dialects import PAGE
from orchestrator.pipeline.guided.completion import Completion, UnusableError, start_of
from orchestrator.pipeline.guided.parts import Part
from orchestrator.pipeline.literals import quotes_in
from orchestrator.pipeline.reproduction import Reproduction
from orchestrator.pipeline.work import Work
from orchestrator.runtime.session import NotRunError

MOST_STEPS, MOST_CONTROLS, LONGEST_VALUE = 4, 8, 24
_END_OF_VALUE = re.compile(r'["\n]')


async def walk_for(work: Work, parts: Sequence[Part]) -> Reproduction | None:
    """None if no page loads the parts, or the request quotes no text to look for."""
    gate, quotes = work.job.project.gate, quotes_in(work.message)
    paths = [part.path for part in parts[:2]]
    if not (quotes and (page := await asyncio.to_thread(gate.page_for, paths))):
        return None
    steps = [PageStep("open", page), *(PageStep("expect", quote) for quote in quotes)]
    try:
        first = await asyncio.to_thread(gate.walk, steps, work.draft.changes, work.session)
    except NotRunError:
        return None
    if len(first.outcomes) < len(steps) or first.outcomes[0].error:
        return None
    absent = [quote for quote, seen in zip(quotes, first.outcomes[1:], strict=True) if seen.error]
    options = [
        *(PageStep("expect" if quote in absent else "expect no", quote) for quote in quotes),
        *(PageStep(verb, quote) for quote in quotes for verb in ("press", "fill")),
        *first.controls[:MOST_CONTROLS],
        PageStep("reload"),
    ]
    chosen = [steps[0], *await _chosen(work, options)]
    check = work.new_check(PAGE)
    tried = await asyncio.to_thread(replace(check, statements=[*map(str, chosen)]).run)
    # A step may lack only what the request brings.
    kept = [
        step
        for step, outcome in zip(chosen, tried.outcomes, strict=False)
        if outcome.error != MISSING or step.target in absent
    ]
    while len(kept) > 1 and kept[-1].target not in quotes:
        kept.pop()
    return replace(check, statements=[*map(str, kept)])


async def _chosen(work: Work, options: Sequence[PageStep]) -> list[PageStep]:
    labels = {f"{step.verb} {step.target}".strip(): step for step in options}
    talk = [
        prompts.system("system"),
        prompts.user("page_check", request=work.message, options=labels),
    ]
    schema = record_of(steps=list_of(one_of([*labels]), MOST_STEPS))
    picked = strings_in((await work.calls.choose("check", talk, schema)).get("steps")) or ()
    steps: list[PageStep] = []
    for step in (labels[label] for label in picked if label in labels):
        if any(step.target == earlier.target for earlier in steps):
            continue  # A small model goes on to do all that is offered with the same text.
        if step.verb == "fill":
            reply = Completion(work, talk, attempt=0, variation=0)
            with suppress(UnusableError):
                typed = await reply.add(
                    f'{step} with "', LONGEST_VALUE, lambda t: start_of(_END_OF_VALUE.search(t))
                )
                steps.append(replace(step, value=typed))
        elif step.verb == "expect" and re.search(r"\d", step.target):
            # Its numbers are examples, unless they follow from what was typed.
            is_exact = any(earlier.verb == "fill" for earlier in steps)
            steps.append(step if is_exact else replace(step, verb="expect like"))
        else:
            steps.append(step)
    return steps
