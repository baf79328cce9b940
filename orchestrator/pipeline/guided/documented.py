"""Where no test guards a module, the calls in the project's README do."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from orchestrator.changes.changeset import ChangeSet
from orchestrator.pipeline.dialects import CodeDialect, dialect_for
from orchestrator.pipeline.literals import calls_in
from orchestrator.pipeline.work import Work
from orchestrator.runtime.examples import Outcome
from orchestrator.runtime.session import NotRunError
from orchestrator.workspace.masks import hide

MOST_CALLS = 30


@dataclass
class DocumentedCalls:
    work: Work
    _before: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each module, what its calls gave."""

    def change(self) -> str:
        """In words, the first call that gives something else with the draft. Blocks."""
        draft = self.work.draft
        for path, change in draft.changes.items():
            if (dialect := dialect_for(path)) and change.before and change.after:
                with suppress(NotRunError):
                    for said in self._changes(path, dialect):
                        return hide(said)
        return ""

    def _changes(self, path: str, dialect: CodeDialect) -> Iterator[str]:
        if path not in self._before:
            calls = list(dict.fromkeys(self._calls(path, dialect)))[:MOST_CALLS]
            # What depends on the time, on chance or on an address differs in two runs.
            runs = (self._results(path, dialect, calls, {}) for _ in range(2))
            self._before[path] = {
                call: _result(first)
                for call, first, second in zip(calls, *runs, strict=False)
                if first.is_mismatch and first.message == second.message
            }
        before = self._before[path]
        now = self._results(path, dialect, list(before), self.work.draft.changes)
        if before and not now:
            yield "The README's calls no longer run to their end."
        for (call, gave), outcome in zip(before.items(), now, strict=False):
            if (gives := _result(outcome)) != gave:
                yield f"The README's call {call} gave {gave}, and now gives {gives}."

    def _calls(self, path: str, dialect: CodeDialect) -> Iterator[str]:
        """Those that the request has too are meant to change."""
        work, draft = self.work, self.work.draft
        readmes = (p for p in work.paths() if PurePosixPath(p).stem.lower() == "readme")
        readme = min(filter(work.context.can_show, readmes), key=len, default="")
        text = draft.text(readme) if readme else ""
        aliases = dialect.aliases(path, draft, text)
        names = {s.name for s in draft.symbols(path) if s.kind == "function" and not s.parent}
        for callee, given in calls_in(text, {*names, *aliases}):
            call = f"{aliases.get(callee) or dialect.call_of(callee)}({given})"
            if f"({given})" not in work.message:
                yield from dialect.example_in(dialect.assignment(call))

    def _results(
        self, path: str, dialect: CodeDialect, calls: Sequence[str], changes: ChangeSet
    ) -> Sequence[Outcome]:
        work = self.work
        probes = [dialect.probing(call) for call in calls]
        if not probes:
            return ()
        imports = dialect.imports(probes, [path], work.draft, work.index)
        ran = dialect.run([*imports, *probes], changes, work.job.project.gate, work.session)
        return ran.outcomes[len(imports) :]


def _result(outcome: Outcome) -> str:
    return outcome.message.removeprefix("got ") if outcome.is_mismatch else outcome.error
