"""The stage that runs in the same process as the mind."""

import asyncio
from collections.abc import Callable

from orbi.contracts.audio import Samples
from orbi.contracts.body import Body
from orbi.contracts.hearing import VoiceDetector
from orbi.contracts.stage import Clause, Down, Played, Report, Resume, Stop, Up
from orbi.contracts.tools import ToolCall, ToolResult, ToolSpec
from orbi.stage.actions import body_tools
from orbi.stage.audio_in import AudioIn
from orbi.stage.mixer import Mixer


class LocalStage:
    """With no sound, a clause counts as played as it arrives; with no detector, it is deaf."""

    def __init__(self, body: Body, detector: VoiceDetector | None) -> None:
        self._sound = body.sound
        self._tools = {tool.spec.name: tool for tool in body_tools(body)}
        self._audio_in = AudioIn(detector) if detector else None
        self._mixer = Mixer()
        self._loop = asyncio.get_running_loop()
        self._up: asyncio.Queue[Up] = asyncio.Queue()

    @property
    def plays_audio(self) -> bool:
        return self._sound is not None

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
        match message:
            case Clause() if self._sound:
                self._mixer.add(message)
            case Clause():
                self._post(Played(message.generation, message.index, 1))
            case Stop():
                self._mixer.stop(message.generation)
            case Resume():
                self._mixer.duck(bool(self._audio_in and self._audio_in.hears_voice))

    async def call(self, call: ToolCall) -> ToolResult:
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
        self._post(*progress)
        return samples

    def _report(self, message: str) -> None:
        self._post(Report(message))
