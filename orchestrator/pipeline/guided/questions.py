"""The short questions that a guided run puts to the model while it plans."""

from collections.abc import Callable

from orchestrator.pipeline import prompts
from orchestrator.pipeline.calls import record_of
from orchestrator.pipeline.guided.talk import Talk
from orchestrator.pipeline.work import Work


class Questions:
    def __init__(self, work: Work, talk: Talk) -> None:
        self._work = work
        self._talk = talk

    async def finish(
        self, template: str, opening: str, is_enough: Callable[[str], bool], **values: object
    ) -> str:
        """The model's answer, which is begun for it."""
        task = prompts.render(template, prefills=self._work.calls.model.prefills, **values)
        return await self._work.calls.finish("plan", self._talk.asking(task), opening, is_enough)

    async def diagnose(self, label: str) -> str:
        """A model that copied a part unchanged can often say in words what it should have done."""
        said = await self.finish("diagnose", "", lambda so_far: "\n" in so_far.lstrip(), name=label)
        return said.strip().partition("\n")[0]

    async def name(self, template: str, field: str, **values: object) -> str:
        messages = self._talk.asking(prompts.render(template, **values))
        schema = record_of(**{field: {"type": "string"}})
        answer = await self._work.calls.choose("plan", messages, schema, 96)
        return str(answer.get(field, "")).strip()
