"""Whether a try can be written, and whether it does what was asked."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from orchestrator.changes.changeset import FileChange
from orchestrator.core.findings import Finding, errors_in
from orchestrator.index.clues import bounded
from orchestrator.pipeline import prompts
from orchestrator.pipeline.guided.evidence import LONGEST_FAILURE, Evidence
from orchestrator.pipeline.guided.follow_ups import losses, only_comments, with_its_line
from orchestrator.pipeline.work import Work
from orchestrator.workspace.masks import hide

MOST_QUOTES = 8
# A string in brackets is an argument or an item, so the first branch passes over those.
_QUOTE = re.compile(r'\w\([^()\n]*\)|\[[^\n\[\]]*\]|["“]([^"“”\n]{1,60})["”]')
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
    is_tested: bool = False
    """Whether the project's own checks ran on it."""
    raised: Finding | None = None
    """Its first error, if a test, a page or the type checker came upon that."""

    @property
    def merit(self) -> tuple[bool, bool, bool, int]:
        return not self.reason, not self.doubt, bool(self.changes), self.gain

    @property
    def is_progress(self) -> bool:
        """Whether it is worth writing, though it may not do all that was asked."""
        return self.gain > 0 and self.is_tested

    @property
    def is_right(self) -> bool:
        return bool(self.changes) and not (self.reason or self.doubt)


class Judge:
    def __init__(self, work: Work, evidence: Evidence) -> None:
        """Blocks, and takes the draft as it stands for the starting point."""
        self._work = work
        self._evidence = evidence
        check = work.reproduction
        self._start = (check.progress(), check.failure()) if check else (0, "")
        self._is_wanted: dict[str, bool] = {}

    async def judge(self, earlier: Sequence[Try]) -> Try:
        """The draft, by the cheapest check first."""
        work, changes = self._work, dict(self._work.draft.changes)
        if same := next((each for each in earlier if each.changes == changes), None):
            return replace(same, reason=same.reason or "It repeats an earlier try.", is_repeat=True)
        this = await asyncio.to_thread(self._by_the_check, Try(changes))
        if this.doubt and any(not each.reason and each.gain >= this.gain for each in earlier):
            return replace(this, gain=min(this.gain, 0) - 1)  # Not worth the gate's time.
        verdict = await work.check()
        lost = list(losses(work, verdict.findings))
        if errors := [*errors_in(verdict.findings), *lost]:
            first = errors[0]
            raised = first if first.code in ("test_failed", "page_error", "type_error") else None
            return Try(changes, lost, with_its_line(work, first), culprit=first.path, raised=raised)
        this = replace(this, is_tested=verdict.proof != "unchecked")
        if work.reproduction:
            return this
        if not self._evidence.failures:
            return await self._by_the_request(this)
        if not verdict.fixed:
            return Try(changes, doubt="The problem is not fixed: the same tests still fail.")
        for name, message in verdict.still_failing.items():
            doubt = f"The problem may be fixed only in part: {name} still fails."
            failure = hide(f"{name}\n{message}")[:LONGEST_FAILURE]
            return replace(this, doubt=doubt, gain=len(verdict.fixed), failure=failure)
        return this

    def _by_the_check(self, this: Try) -> Try:
        if not ((check := self._work.reproduction) and (failure := check.failure())):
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
        quotes = list(dict.fromkeys(filter(None, _QUOTE.findall(bounded(work.message)))))
        absent = [quote for quote in quotes[:MOST_QUOTES] if self._lacks(written, quote)]
        if lacking := [
            f'"{quote}"' for quote in absent if await self._affirms("quote", "shown", quote)
        ]:
            return replace(
                this, doubt=f"The change lacks {', '.join(lacking)}.", gain=-len(lacking)
            )
        return this

    def _lacks(self, written: str, quote: str) -> bool:
        """Its numbers are examples. A word that the project has may be put in from elsewhere."""
        return any(
            word.lower() not in written.lower() and not self._work.index.files_with_word(word)
            for word in _LETTERS.findall(quote)
        )

    async def _affirms(self, template: str, field: str, quote: str = "") -> bool:
        """A request may as well quote what is wrong, or ask for comments alone."""
        if quote not in self._is_wanted:
            question = prompts.user(template, request=self._work.message, quote=quote)
            talk = [prompts.system("system"), question]
            picked = await self._work.calls.pick(template, talk, field, ["yes", "no"])
            self._is_wanted[quote] = picked == "yes"
        return self._is_wanted[quote]
