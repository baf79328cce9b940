"""The short questions that a guided run puts to the model while it plans."""

from collections.abc import Callable, Mapping, Sequence

from orchestrator.pipeline import prompts
from orchestrator.pipeline.calls import Schema, list_of, one_of, record_of, strings_in
from orchestrator.pipeline.choice import INTENT, stop_at_question
from orchestrator.pipeline.guided import cues
from orchestrator.pipeline.guided.talk import Talk
from orchestrator.pipeline.work import Work

MOST_PICKS = 3
MOST_LISTED = 20
MOST_OPTIONS = 250


class Questions:
    def __init__(self, work: Work, talk: Talk) -> None:
        self._work = work
        self._talk = talk
        self.ask_intent = False
        """While the intent is open, the next question asks for it too."""

    async def pick(self, noun: str, options: Sequence[str], *, spell_out: bool = True) -> list[str]:
        """One option, or a few for a request with several demands. Empty if none is named."""
        if len(options) <= 1:
            return list(options)
        options, several = options[:MOST_OPTIONS], cues.has_several_demands(self._work.message)

        def meant(answer: object) -> list[str]:
            begun = answer if isinstance(answer, str) else ""
            return [option for option in options if begun and option.startswith(begun)]

        # A server does not show the model its schema, and a guess that it forces is often wrong.
        listed = options if spell_out and len(options) <= MOST_LISTED else ()
        answer = await self._ask(
            "pick",
            {noun: list_of(one_of(options), MOST_PICKS) if several else one_of(options)},
            lambda so_far: len(meant(so_far.get(noun))) == 1,
            noun=noun,
            listed=listed,
            several=several,
        )
        texts = strings_in(answer.get(noun)) or [str(answer.get(noun))]
        found = ([text] if text in options else meant(text) for text in texts)
        return [only[0] for only in found if len(only) == 1]

    async def name(self, template: str, field: str, **values: object) -> str:
        answer = await self._ask(template, {field: {"type": "string"}}, None, **values)
        return str(answer.get(field, "")).strip()

    async def settle_intent(self) -> None:
        if self.ask_intent:
            await self._ask(
                "intent_alone", {}, lambda so_far: so_far.get("change") in ("yes", "no")
            )

    async def _ask(
        self,
        template: str,
        fields: dict[str, Schema],
        is_enough: Callable[[Mapping[str, object]], bool] | None,
        **values: object,
    ) -> Mapping[str, object]:
        ask_intent, self.ask_intent = self.ask_intent, False
        schema = record_of(**(INTENT if ask_intent else {}), **fields)
        messages = self._talk.asking(prompts.render(template, ask_intent=ask_intent, **values))
        answer = await self._work.calls.choose("plan", messages, schema, 96, is_enough)
        if ask_intent:
            stop_at_question(answer)
        return answer
