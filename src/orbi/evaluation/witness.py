"""Stands between a robot and its brain, and notes what the model itself wrote."""

import uuid
from collections import deque
from collections.abc import AsyncGenerator
from contextlib import aclosing

import referencing
from jsonschema import Draft202012Validator

from orbi.contracts.brain import Brain, Chore, Prompt
from orbi.contracts.errors import OrbiError
from orbi.contracts.tools import ToolCall
from orbi.evaluation.cases import Case, Earlier
from orbi.evaluation.report import Call, Conduct

MOST_STEPS = 6
MOST_CHARACTERS = 2_000


class Witness(Brain):
    """One serves a whole run, so that the brain reads the opening of the prompt only once."""

    sees = True
    """So that no eyes are fetched: the camera answers in words here."""

    def __init__(self, brain: Brain) -> None:
        self.conduct = Conduct()
        self._brain = brain
        self._warmed: Prompt | None = None
        self._scripted: deque[list[str | ToolCall]] = deque()
        self._steps_left = 0
        self._first_step_only = False

    @property
    def history_bytes(self) -> int:
        return self._brain.history_bytes

    def play(self, turn: Earlier) -> None:
        """Answer the next turn as it is written."""
        calls = [ToolCall(uuid.uuid4().hex, *call) for call in turn.calls.items()]
        self._scripted = deque([[*calls], [turn.reply]] if calls else [[turn.reply]])

    def begin(self, case: Case) -> None:
        """Leave the next turn to the brain."""
        self.conduct, self._first_step_only = Conduct(), case.kind == "bfcl"
        self._steps_left = 1 if self._first_step_only else MOST_STEPS
        self._scripted.clear()

    async def warm(self, prompt: Prompt) -> None:
        if prompt != self._warmed:
            await self._brain.warm(prompt)
            self._warmed = prompt

    async def complete(self, chore: Chore) -> str:
        raise OrbiError("An evaluation does no background work.")

    async def reply(self, prompt: Prompt) -> AsyncGenerator[str | ToolCall, None]:
        """A step is handed over whole, so that voicing it takes no time from the model."""
        for piece in self._scripted.popleft() if self._scripted else await self._step(prompt):
            yield piece

    async def _step(self, prompt: Prompt) -> list[str | ToolCall]:
        if not self._steps_left:
            self.conduct.ran_away = not self._first_step_only
            return []
        text, calls = "", []
        async with aclosing(self._brain.reply(prompt)) as pieces:
            async for piece in pieces:
                if isinstance(piece, ToolCall):
                    calls.append(piece)
                elif len(text := text + piece) > MOST_CHARACTERS:
                    self.conduct.ran_away = True
                    break
        self._steps_left -= 1
        self.conduct.written = f"{self.conduct.written} {text}".strip()
        self.conduct.calls += [
            Call(name=call.name, arguments=call.arguments, valid=_is_valid(call, prompt))
            for call in calls
        ]
        return [text, *calls]


def _is_valid(call: ToolCall, prompt: Prompt) -> bool:
    schemas = (tool.parameters for tool in prompt.present or () if tool.name == call.name)
    return any(
        Draft202012Validator(schema, registry=referencing.Registry()).is_valid(call.arguments)
        for schema in schemas
    )
