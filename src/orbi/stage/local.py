"""The stage that runs in the same process as the mind."""

import asyncio
from collections.abc import Callable

from orbi.contracts.audio import Samples
from orbi.contracts.body import Body
from orbi.contracts.hearing import EchoCanceller, VoiceDetector
from orbi.contracts.stage import Acknowledge, Clause, Down, Mute, Played, Report, Resume, Stop, Up
from orbi.contracts.tools import ToolCall, ToolResult, ToolSpec
from orbi.stage.actions import body_tools
from orbi.stage.audio_in import AudioIn
from orbi.stage.chords import chord
from orbi.stage.head import HeadPose
from orbi.stage.mixer import Mixer


class LocalStage:
    """With no sound, a clause counts as played as it arrives; with no detector, it is deaf."""

    def __init__(
        self, body: Body, detector: VoiceDetector | None, canceller: EchoCanceller | None = None
    ) -> None:
        self._head = HeadPose(body.head) if body.head else None
        self._sound = body.sound
        self._tools = {tool.spec.name: tool for tool in body_tools(body, self._head)}
        self._audio_in = AudioIn(detector, canceller) if detector else None
        self._mixer = Mixer()
        self._loop = asyncio.get_running_loop()
        self._up: asyncio.Queue[Up] = asyncio.Queue()

    @property
    def tools(self) -> tuple[ToolSpec, ...]:
        return tuple(tool.spec for tool in self._tools.values())

    async def run(self, deliver: Callable[[Up], None]) -> None:
        async with asyncio.TaskGroup() as tasks:
            if self._sound:
                tasks.create_task(self._sound.run(self._hear, self._play, self._report))
            while True:
                deliver(await self._up.get())

    def send(self, message: Down) -> None:
        if self._head and isinstance(message, Acknowledge | Clause | Stop):
            self._head.think(isinstance(message, Acknowledge))
        match message:
            case Acknowledge(chord_hertz) if chord_hertz:
                self._mixer.sound(chord(chord_hertz))
            case Mute(muted) if self._audio_in:
                self._audio_in.muted = muted
            case Clause() if self._sound:
                self._mixer.add(message)
            case Clause():
                self._post(Played(message.generation, message.index, 1))
            case Stop():
                self._mixer.stop(message.generation)
            case Resume():
                self._mixer.duck(bool(self._audio_in and self._audio_in.hears_voice))

    async def call(self, call: ToolCall) -> ToolResult:
        if self._head:
            self._head.think(False)
        return await self._tools[call.name].call(**call.arguments)

    def _post(self, *messages: Up) -> None:
        for message in messages:
            self._loop.call_soon_threadsafe(self._up.put_nowait, message)

    def _hear(self, samples: Samples) -> None:
        if self._audio_in:
            messages = self._audio_in.feed(samples, self._mixer.sounding)
            if self._audio_in.hears_voice:
                self._mixer.duck(True)
            self._post(*messages)

    def _play(self, count: int) -> Samples:
        samples, progress = self._mixer.frame(count)
        if self._audio_in:
            self._audio_in.played(samples)
        self._post(*progress)
        return samples

    def _report(self, message: str) -> None:
        self._post(Report(message))
