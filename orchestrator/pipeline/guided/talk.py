"""The prompts of a guided run. Each extends the one before, so that no file is read twice."""

from collections.abc import Sequence
from dataclasses import replace

from orchestrator.core.records import Message
from orchestrator.index.symbols import Symbol
from orchestrator.pipeline import prompts
from orchestrator.pipeline.choice import earlier_exchanges
from orchestrator.pipeline.context import ShownFile
from orchestrator.pipeline.guided import cues
from orchestrator.pipeline.guided.relevance import related_functions, terms_in
from orchestrator.pipeline.snapshot import text_of
from orchestrator.pipeline.work import Work


class Talk:
    def __init__(self, work: Work) -> None:
        self._work = work
        self._messages: list[Message] = []
        self._told: set[str] = set()
        self._telling: set[str] = set()
        """What will have been told, if the messages that were last made are kept."""

    def asking(self, task: str, about: str | None = None, *, alone: bool = False) -> list[Message]:
        """The messages that put `task` next. A talk grown too long starts again from one file."""
        work = self._work
        if not (self._messages or alone):
            # The likeliest file comes last, next to the request.
            return self._opening(task, list(work.context.shown)[::-1])
        if self._messages:
            untold = [p for p in work.context.shown if p not in self._told and about in (p, None)]
            self._telling = {*self._told, *untold}
            following = prompts.user("guided_next", files=self._files(untold), task=task)
            if work.calls.room_after([*self._messages, following]) > work.calls.model.window / 3:
                return [*self._messages, following]
        return self._opening(task, [about] if about and work.draft.tree.is_file(about) else [])

    def keep(self, asked: Sequence[Message], reply: str) -> None:
        self._messages = [*asked, Message("assistant", reply)]
        self._told = self._telling

    def forget(self) -> None:
        self._messages = []

    def _files(self, paths: Sequence[str]) -> list[ShownFile]:
        """As they stand in the draft."""
        files = (self._work.context.shown.get(path, ShownFile(path, "", True)) for path in paths)
        tree = self._work.draft.tree
        return [replace(f, text=text_of(tree, f.path)) if f.whole else f for f in files]

    def _opening(self, task: str, paths: Sequence[str]) -> list[Message]:
        work, files = self._work, self._files(paths)
        self._telling = set(paths)
        imported = [other for path in paths for other in work.index.imports_of(path)]
        if cues.kind_of_new_file(work.message):
            imported += [symbol.module for symbol in related_functions(work)]
        shown, wanted = "\n".join(file.text for file in files), terms_in(work.message)

        def matters(symbol: Symbol) -> bool:
            # A name that the file uses already shows how it is used.
            return symbol.name not in shown and bool(terms_in(symbol.name) & wanted)

        project = prompts.user(
            "guided_first",
            rules=work.context.rules(),
            signatures=work.context.signatures(
                (p for p in imported if not p.endswith(".css")), matters
            ),
            files=files,
            earlier=earlier_exchanges(work),
            request=work.message,
            task=task,
        )
        return [prompts.system("system"), project]
