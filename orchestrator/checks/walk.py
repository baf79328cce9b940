"""Takes a few steps on a page, as a visitor would, and tells how each went."""

import json
import re
from collections.abc import Sequence

from playwright.async_api import Error, Locator, Page

from orchestrator.checks.browser import Browser
from orchestrator.checks.comparison import Comparison
from orchestrator.checks.page_steps import MISSING, SERVED, PageStep
from orchestrator.checks.served_page import load_served, server_of
from orchestrator.checks.visit import PageError, Visit
from orchestrator.runtime.examples import Outcome
from orchestrator.runtime.session import NotRunError, Session
from orchestrator.workspace.masks import hide

_PATIENCE_MS = 1000
_CONTROL = re.compile(r'^ *- (button|textbox|searchbox|spinbutton) "([^"\\\n]{1,40})"', re.M)
_PIECE = re.compile(r"(\d+)|(\s+)|(\W)")


class Walk:
    def __init__(self, steps: Sequence[PageStep]) -> None:
        """The first step opens the page."""
        self._steps = steps
        self.outcomes: list[Outcome] = []
        self.controls: list[PageStep] = []
        """What could be pressed or filled next."""

    def take(self, change: Comparison, browser: Browser, session: Session) -> None:
        """Raises NotRunError or BrowserError."""
        if (page := self._steps[0].target) != SERVED:
            visit = browser.run(lambda each: Visit(change.new.tree, page, self._use).run(each))
            errors = visit.errors
        elif not (dev := server_of(change.new)):
            raise NotRunError("No dev command was found.")
        elif missing := session.prepare(change.changes):
            raise NotRunError(missing)
        else:
            errors = load_served(
                change.new, change.changes, dev, browser, session, self._use
            ).errors
        # A page that fails to load, or hangs, leaves the other steps untaken.
        rest = self._steps[len(self.outcomes) :] if errors else ()
        self.outcomes += (_raised(step, errors[-1]) for step in rest)

    async def _use(self, visit: Visit, page: Page) -> None:
        page.set_default_timeout(_PATIENCE_MS)
        self.outcomes = []
        for step in self._steps:
            known = len(visit.errors)
            try:
                outcome = await _take(step, visit, page)
            except Error as error:
                outcome = Outcome(str(step), MISSING, hide(error.message).partition("\n")[0])
            fresh = visit.errors[known:]
            self.outcomes.append(_raised(step, fresh[0]) if fresh else outcome)
        found = _CONTROL.findall(await page.locator("html").aria_snapshot(timeout=0))
        steps = (PageStep("press" if role == "button" else "fill", name) for role, name in found)
        self.controls = list(dict.fromkeys(steps))


async def _take(step: PageStep, visit: Visit, page: Page) -> Outcome:
    if step.verb == "reload":
        await page.reload(timeout=0)
    elif step.verb in ("press", "fill"):
        if not await (control := _control(page, step)).count():
            return Outcome(str(step), MISSING, "The page has no such control.")
        await (control.click() if step.verb == "press" else control.fill(step.value))
        if step.verb == "fill" and await control.input_value() != step.value:
            return _unmet(step, "The field does not keep what is typed.")
    elif step.is_expectation:
        text = _pattern(step.target, has_any_numbers=step.verb == "expect like")
        found = page.get_by_text(text).or_(page.get_by_placeholder(text))
        is_there = bool(await found.filter(visible=True).count())
        if is_there == (step.verb == "expect no"):
            return _unmet(step, f"That text is {'' if is_there else 'not '}on the page.")
        return Outcome(str(step))
    await visit.settle(page)
    return Outcome(str(step))


def _control(page: Page, step: PageStep) -> Locator:
    name = step.target
    if name.startswith("#"):
        found = page.locator(f"[id={json.dumps(name[1:], ensure_ascii=False)}]")
    elif step.verb == "press":
        found = page.get_by_role("button", name=name).or_(page.get_by_text(name, exact=True))
    else:
        found = page.get_by_label(name).or_(page.get_by_placeholder(name))
    return found.filter(visible=True).first


def _pattern(text: str, *, has_any_numbers: bool) -> re.Pattern[str]:
    """JavaScript runs it, and escapes differently. Only a capital inside a word must match."""

    def piece(match: re.Match[str]) -> str:
        if match[1]:
            return r"\d+" if has_any_numbers else match[1]
        return r"\s*" if match[2] else rf"\x{ord(match[3]):02x}" if match[3].isascii() else match[3]

    pattern = rf"(?<!\d){_PIECE.sub(piece, text.strip())}(?!\d)"
    return re.compile(pattern, 0 if re.search("[a-z][A-Z]", text) else re.I)


def _unmet(step: PageStep, message: str) -> Outcome:
    return Outcome(str(step), "AssertionError", message)


def _raised(step: PageStep, error: PageError) -> Outcome:
    trace = f"    at {error.path}:{error.line}:1" if error.line else ""
    return Outcome(str(step), "PageError", error.message, trace)
