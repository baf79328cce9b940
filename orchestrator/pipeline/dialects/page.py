"""A check of a page: a few steps in the browser."""

from collections.abc import Sequence

from orchestrator.changes.changeset import ChangeSet
from orchestrator.checks.gate import Gate
from orchestrator.checks.page_steps import PageStep
from orchestrator.index.project_index import ProjectIndex
from orchestrator.pipeline.draft import Draft
from orchestrator.pipeline.literals import is_from, quotes_in
from orchestrator.runtime.examples import ExampleRun
from orchestrator.runtime.session import Session


class Page:
    prelude = "open "

    def statements_in(self, code: str) -> list[str]:
        return code.split("\n")

    def imports(
        self, statements: Sequence[str], near: Sequence[str], draft: Draft, index: ProjectIndex
    ) -> list[str]:
        return []

    def run(
        self, statements: Sequence[str], changes: ChangeSet, gate: Gate, session: Session
    ) -> ExampleRun:
        steps = [PageStep.read(statement) for statement in statements]
        return ExampleRun(gate.walk(steps, changes, session).outcomes)

    def proves(self, source: str, request: str) -> bool:
        """A text that is there from the start may simply have been pasted in."""
        steps = [PageStep.read(statement) for statement in self.statements_in(source)][1:]
        acted = next((at for at, step in enumerate(steps) if not step.is_expectation), len(steps))
        return (
            any(step.verb == "expect" for step in steps[acted:])
            and {*quotes_in(request)} <= {step.target for step in steps}
            and all(is_from(repr(step.value), request) for step in steps)
        )
