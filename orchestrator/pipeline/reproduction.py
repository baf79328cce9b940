"""A check of the request itself: a few lines that fail before the change."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from orchestrator.changes.changeset import ChangeSet, FileChange
from orchestrator.checks.gate import Gate, Verdict
from orchestrator.index.project_index import ProjectIndex
from orchestrator.pipeline.dialects import PYTHON, Dialect, dialect_of
from orchestrator.pipeline.draft import Draft
from orchestrator.runtime.examples import ExampleRun, Outcome
from orchestrator.runtime.session import NotRunError, Session
from orchestrator.workspace.masks import hide

LONGEST_ACCOUNT = 300
PASSES = "A check that the model wrote from the request failed before, and passes now."
OFFER = 'Say "keep the check" to add it as a test.'


@dataclass(frozen=True, slots=True)
class Reproduction:
    gate: Gate
    session: Session
    index: ProjectIndex
    draft: Draft
    dialect: Dialect
    request: str
    near: Sequence[str]
    """The files in which its names are looked for first."""
    statements: Sequence[str] = ()
    wants_error: bool = False
    _runs: dict[frozenset[tuple[str, FileChange]], ExampleRun] = field(
        default_factory=dict, init=False
    )

    def can_run(self) -> bool:
        """Whether commands are allowed, and what is imported in any case loads."""
        statements = [*self.imports(), "1"]
        try:
            ran = self.dialect.run(statements, {}, self.gate, self.session)
        except NotRunError:
            return False
        return bool(ran.outcomes) and not any(each.error for each in ran.outcomes)

    def run(self) -> ExampleRun:
        """On the draft as it stands. The outcomes are those of `statements`."""
        ran = self._run_with_imports()
        return replace(ran, outcomes=ran.outcomes[len(self.imports()) :])

    def failed_imports(self) -> list[Outcome]:
        outcomes = self._run_with_imports().outcomes
        return [each for each in outcomes[: len(self.imports())] if each.error]

    def _run_with_imports(self) -> ExampleRun:
        changes = dict(self.draft.changes)
        if (key := frozenset(changes.items())) not in self._runs:
            statements, ran = [*self.imports(), *self.statements], ExampleRun()
            with suppress(NotRunError):
                ran = self.dialect.run(statements, changes, self.gate, self.session)
            self._runs[key] = ran
        return self._runs[key]

    def progress(self) -> int:
        """A statement cannot begin, raises in the project's code, gives a wrong value, or holds."""
        return sum(
            3 if not each.error else 2 if each.is_mismatch else bool(self.index.frames(each.trace))
            for each in self.run().outcomes
        )

    def failure(self) -> str:
        """In words, or empty if the draft passes."""
        if not (outcomes := self.run().outcomes):
            return "It did not run to its end."
        for at, each in enumerate(outcomes):
            if each.error:
                before = [hide(earlier.statement)[:LONGEST_ACCOUNT] for earlier in outcomes[:at]]
                return "\n".join([*before[-1:] * each.is_mismatch, account_of(each)])
        return ""

    def added_to(self, verdict: Verdict) -> Verdict:
        """A model wrote the check, so it can earn a proof, but refuses nothing."""
        holds = verdict.passed and not self.failure()
        return _shown(verdict, self.source(), self.request) if holds else verdict

    def source(self) -> str:
        return "\n".join([*self.imports(), *self.statements])

    def imports(self) -> list[str]:
        return self.dialect.imports(self.statements, self.near, self.draft, self.index)


def shown_again(
    verdict: Verdict, source: str, request: str, gate: Gate, session: Session, changes: ChangeSet
) -> Verdict:
    """For a proposal, which may be applied later, or in part."""
    with suppress(NotRunError):
        if source and verdict.passed:
            dialect = dialect_of(source)
            statements = dialect.statements_in(source)
            outcomes = dialect.run(statements, changes, gate, session).outcomes
            if outcomes and not any(each.error for each in outcomes):
                return _shown(verdict, source, request)
    return verdict


def _shown(verdict: Verdict, source: str, request: str) -> Verdict:
    is_proof = dialect_of(source).proves(source, request) and not verdict.tests_changed
    proof = "shown" if is_proof else verdict.proof
    offer = OFFER if dialect_of(source) is PYTHON else ""
    evidence = " ".join(filter(None, (PASSES, verdict.evidence, offer)))
    return replace(verdict, proof=proof, evidence=evidence, reproduction=hide(source))


def account_of(outcome: Outcome) -> str:
    said = outcome.message if outcome.is_mismatch else f"{outcome.error}: {outcome.message}"
    return "\n".join(hide(text)[:LONGEST_ACCOUNT] for text in (outcome.statement, said) if text)
