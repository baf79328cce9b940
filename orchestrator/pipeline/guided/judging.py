"""Whether a try can be written, and whether it does what was asked."""

import asyncio
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from orchestrator.changes.changeset import FileChange
from orchestrator.core.findings import Finding, errors_in
from orchestrator.pipeline import prompts
from orchestrator.pipeline.dialects import PAGE
from orchestrator.pipeline.effort import effort_of
from orchestrator.pipeline.guided.documented import DocumentedCalls
from orchestrator.pipeline.guided.evidence import LONGEST_FAILURE, Evidence
from orchestrator.pipeline.guided.follow_ups import with_its_line
from orchestrator.pipeline.guided.sampling import Rating
from orchestrator.pipeline.guided.slips import (
    added_lines,
    losses,
    only_comments,
    recites_example,
    unknown_members,
)
from orchestrator.pipeline.literals import quotes_in
from orchestrator.pipeline.work import Work
from orchestrator.runtime.session import NotRunError
from orchestrator.runtime.suspects import passes_all
from orchestrator.workspace.masks import hide

_LETTERS = re.compile(r"[^\W\d_]{2,}")


@dataclass(frozen=True, slots=True)
class Try:
    changes: dict[str, FileChange] = field(default_factory=dict)
    faults: Sequence[Finding] = ()
    """The driver's own objections. The gate's are found again."""
    reason: str = ""
    """Why it cannot be written."""
    doubt: str = ""
    """Why it may not do what was asked."""
    culprit: str = ""
    """The file of its first error."""
    gain: int = 0
    """How much further the failing tests, or the request's check, get with it."""
    failure: str = ""
    """How they still fail."""
    is_repeat: bool = False
    may_be_written: bool = False
    """In spite of its doubt: it gets further and is tested, or the doubt is only a hunch."""
    is_hunch: bool = False
    """Whether the doubt rests on the model's word alone."""
    better_place: str = ""
    """The file that has what it tried to use."""
    raised: Finding | None = None
    """Its first error, if a test, a page or the type checker came upon that."""

    @property
    def merit(self) -> tuple[bool, bool, bool, bool, int]:
        return not self.reason, not self.doubt, self.may_be_written, bool(self.changes), self.gain

    @property
    def is_right(self) -> bool:
        return bool(self.changes) and not (self.reason or self.doubt)


def rater(work: Work, evidence: Evidence) -> Callable[[], Rating]:
    """What tells samples apart, against the draft as it stands. Both block."""
    check = work.reproduction
    before = check.progress() if check else 0

    def by_the_check() -> Rating:
        if not check or recites_example(check):
            return Rating(False)
        return Rating(check.progress() > before or not check.failure(), check.progress())

    def by_the_tests() -> Rating:
        with suppress(NotRunError):
            return Rating(not evidence.failures or passes_all(work.session, work.draft.changes))
        return Rating(True)

    return by_the_check if check else by_the_tests


class Judge:
    def __init__(self, work: Work, evidence: Evidence) -> None:
        """Blocks, and takes the draft as it stands for the starting point."""
        self._work = work
        self._evidence = evidence
        check = work.reproduction
        self._start = (check.progress(), check.failure()) if check else (0, "")
        self._answers: dict[tuple[str, str], bool] = {}
        self._documented = DocumentedCalls(work)

    async def judge(self, earlier: Sequence[Try]) -> Try:
        """The draft, by the cheapest check first."""
        work, changes = self._work, dict(self._work.draft.changes)
        if same := next((each for each in earlier if each.changes == changes), None):
            return replace(same, reason=same.reason or "It repeats an earlier try.", is_repeat=True)
        this = await asyncio.to_thread(self._by_the_check, Try(changes))
        rivals = (each for each in earlier if not each.reason and each.failure)
        if this.doubt and any(each.gain >= this.gain for each in rivals):
            return replace(this, gain=min(this.gain, 0) - 1)  # Not worth the gate's time.
        verdict = await work.check()
        lost = list(losses(work, verdict.findings))
        if errors := [*errors_in(verdict.findings), *lost]:
            first = errors[0]
            raised = first if first.code in ("test_failed", "page_error", "type_error") else None
            return Try(changes, lost, with_its_line(work, first), culprit=first.path, raised=raised)
        is_tested = verdict.proof != "unchecked"
        is_guarded = any(c.name == "tests" and c.status != "skipped" for c in verdict.checks)
        may_run = effort_of(work.job).checks and not is_guarded
        if may_run and (changed := await asyncio.to_thread(self._documented.change)):
            return Try(changes, doubt=changed, gain=-1)
        if work.reproduction and work.reproduction.dialect is PAGE:
            # Steps in a browser are often wrong in themselves, so they only choose among tries.
            plain = await self._by_the_request(Try(changes))
            return plain if plain.doubt or not this.doubt else _as_hunch(this, this.doubt)
        if work.reproduction:
            return replace(this, may_be_written=bool(this.doubt) and is_tested and this.gain > 0)
        if not self._evidence.failures:
            return await self._by_the_request(this)
        if not verdict.fixed:
            return Try(changes, doubt="The problem is not fixed: the same tests still fail.")
        for name, message in verdict.still_failing.items():
            doubt = f"The problem may be fixed only in part: {name} still fails."
            failure = hide(f"{name}\n{message}")[:LONGEST_FAILURE]
            gain = len(verdict.fixed)
            return replace(this, doubt=doubt, gain=gain, failure=failure, may_be_written=is_tested)
        return this

    def _by_the_check(self, this: Try) -> Try:
        if (check := self._work.reproduction) and recites_example(check):
            return replace(this, doubt="The change knows only the request's example.", gain=-1)
        if not (check and (failure := check.failure())):
            return this
        doubt = f"The problem is not fixed, by a check that the model wrote:\n{failure}"
        # Another wrong value is half a step: at least the try is in the right place.
        gain = 2 * (check.progress() - self._start[0]) + (failure != self._start[1])
        return replace(this, doubt=doubt, gain=gain, failure=failure)

    async def _by_the_request(self, this: Try) -> Try:
        """With nothing to run, the names and the texts that it gives should at least be there."""
        work, names = self._work, self._evidence.new_names
        written = "\n".join(map(work.draft.text, this.changes))
        if names and not work.is_new_project and not any(name in written for name in names):
            return replace(this, doubt=f"The change has none of these names: {', '.join(names)}.")
        if only_comments(work.draft) and not await self._affirms("comments", "comments"):
            return replace(this, doubt="The change is only to comments or white space.")
        for member, home in unknown_members(work):
            return replace(this, doubt=f"Nothing sets `{member}` there.", better_place=home)
        quotes = quotes_in(work.message)
        absent = [quote for quote in quotes if self._lacks(written, quote)]
        if lacking := [
            f'"{quote}"' for quote in absent if await self._affirms("quote", "shown", quote)
        ]:
            return replace(
                this, doubt=f"The change lacks {', '.join(lacking)}.", gain=-len(lacking)
            )
        added = "" if work.is_new_project else "\n".join(added_lines(work.draft, *this.changes))
        for quote in (quote for quote in quotes if quote in added and re.search(r"\d", quote)):
            if await self._affirms("example_number", "example", quote):
                return _as_hunch(this, f'The number in "{quote}" is fixed, and not worked out.')
        return this

    def _lacks(self, written: str, quote: str) -> bool:
        """Its numbers are examples. A word that the project has may be put in from elsewhere."""
        return any(
            word.lower() not in written.lower() and not self._work.index.files_with_word(word)
            for word in _LETTERS.findall(quote)
        )

    async def _affirms(self, template: str, field: str, quote: str = "") -> bool:
        """A request may as well quote what is wrong, or ask for comments alone."""
        if (template, quote) not in self._answers:
            question = prompts.user(template, request=self._work.message, quote=quote)
            talk = [prompts.system("system"), question]
            picked = await self._work.calls.pick(template, talk, field, ["yes", "no"])
            self._answers[template, quote] = picked == "yes"
        return self._answers[template, quote]


def _as_hunch(this: Try, doubt: str) -> Try:
    return replace(this, doubt=doubt, is_hunch=True, may_be_written=True)
