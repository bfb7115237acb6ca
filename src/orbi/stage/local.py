"""The stage that runs in the same process as the mind."""

import asyncio
from collections.abc import Callable

from orbi.contracts import stage
from orbi.contracts.audio import Samples
from orbi.contracts.body import Body
from orbi.contracts.cues import Repertoire
from orbi.contracts.persona import Persona
from orbi.contracts.stage import Down, Played, Report, Up, Vitals
from orbi.contracts.tasks import cancel
from orbi.contracts.tools import ToolCall, ToolResult, ToolSpec
from orbi.stage.actions import body_tools
from orbi.stage.audio_in import AudioIn
from orbi.stage.expression import Expression
from orbi.stage.metronome import Metronome, in_a_thread

HALTED = ToolResult("Did not go on: the emergency stop is pressed.")


class LocalStage:
    """With no sound, a clause counts as played as it arrives; with no `audio_in`, it is deaf."""

    def __init__(
        self,
        body: Body,
        persona: Persona,
        audio_in: AudioIn | None = None,
        metronome: Metronome = in_a_thread,
    ) -> None:
        self.vitals = Vitals()
        self._loop = asyncio.get_running_loop()
        self._up: asyncio.Queue[Up] = asyncio.Queue()
        self._sound = body.sound
        self._audio_in = audio_in
        self._metronome = metronome
        self.expression = Expression(body, persona, self.vitals, self._post)
        self._mixer = self.expression.mixer
        self._tools = {tool.spec.name: tool for tool in body_tools(body, self.expression)}
        self._halted = asyncio.Event()

    @property
    def tools(self) -> tuple[ToolSpec, ...]:
        return tuple(tool.spec for tool in self._tools.values())

    @property
    def repertoire(self) -> Repertoire:
        return self.expression.repertoire

    async def run(self, deliver: Callable[[Up], None]) -> None:
        async def move() -> None:
            if self.expression.mover:
                await self._metronome(self.expression.mover.tick)

        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(move())
            if self._sound:
                tasks.create_task(self._sound.run(self))
            while True:
                deliver(await self._up.get())

    def send(self, message: Down) -> None:
        expression = self.expression
        match message:
            case stage.Acknowledge():
                expression.acknowledge()
            case stage.Clause() if self._sound:
                expression.think(False)
                self._mixer.add(message)
            case stage.Clause(generation, index, cues=cues):
                expression.think(False)
                for cue in cues:
                    expression.play(cue)
                self._post(Played(generation, index, 1))
            case stage.Stop(generation, abrupt):
                expression.think(False)
                self._mixer.stop(generation, abrupt)
                if abrupt:
                    expression.rest()
            case stage.Resume():
                self._duck(bool(self._audio_in and self._audio_in.hears_voice))
            case stage.Mute(muted) if self._audio_in:
                self._audio_in.muted = muted
            case stage.Play(cue):
                expression.play(cue)
            case stage.Doze(asleep):
                expression.doze(asleep)
            case stage.Volume(volume):
                self._mixer.set_volume(volume)
            case stage.Halt(halted):
                (self._halted.set if halted else self._halted.clear)()
                if expression.mover:
                    expression.mover.halt(halted)

    async def call(self, call: ToolCall) -> ToolResult:
        self.expression.think(False)
        tool = self._tools[call.name]
        if not tool.spec.moves:
            return await tool.call(**call.arguments)
        if self._halted.is_set():
            return HALTED
        moving = asyncio.ensure_future(tool.call(**call.arguments))
        halting = asyncio.create_task(self._halted.wait())
        try:
            await asyncio.wait([moving, halting], return_when=asyncio.FIRST_COMPLETED)
        finally:
            await cancel(moving, halting)
        return HALTED if moving.cancelled() else moving.result()

    # What the microphone and the speaker call: see `contracts.body.SoundPort`.

    def hear(self, samples: Samples) -> None:
        if self._audio_in:
            messages = self._audio_in.feed(samples, self._mixer.sounding)
            if self._audio_in.hears_voice:
                self._duck(True)
            self._post(*messages)

    def play(self, count: int, delay_seconds: float = 0) -> Samples:
        frame = self._mixer.frame(count)
        if self._audio_in:
            self._audio_in.played(frame.samples)
        self.expression.follow(frame, delay_seconds)
        self._post(*frame.progress)
        return frame.samples

    def ran_dry(self) -> None:
        self.vitals.underruns += 1

    def changed_room(self) -> None:
        if self._audio_in:
            self._audio_in.changed_room()

    def report(self, message: str) -> None:
        self._post(Report(message))

    def _duck(self, ducked: bool) -> None:
        self._mixer.duck(ducked)
        self.expression.listen(ducked)

    def _post(self, *messages: Up) -> None:
        for message in messages:
            self._loop.call_soon_threadsafe(self._up.put_nowait, message)
