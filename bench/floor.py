"""The bare compute time of each stage, one after another, with nothing read ahead."""

import asyncio
import tempfile
import time
from contextlib import AsyncExitStack, aclosing
from pathlib import Path

from common import SETTINGS, VOICE, WHISPER, Clip, percentile

from orbi.app.brains import embedded_brain
from orbi.bodies.sim import SimulatedRobot
from orbi.brains.embedded import EmbeddedBrain
from orbi.contracts.body import Body
from orbi.contracts.brain import Prompt, UserWords
from orbi.contracts.cues import Repertoire
from orbi.contracts.persona import Tics
from orbi.contracts.speech import Chunk
from orbi.hearing.whisper import WhisperEars
from orbi.personas.loader import load_persona
from orbi.speech.piper import Piper
from orbi.speech.script import StreamedScript
from orbi.stage.assembly import Assembly
from orbi.stage.local import LocalStage


async def _first_chunk(brain: EmbeddedBrain, prompt: Prompt) -> Chunk | None:
    script = StreamedScript((), Repertoire(), Tics())
    async with aclosing(brain.reply(prompt)) as pieces:
        async for piece in pieces:
            script.write(piece if isinstance(piece, str) else "")
            if chunk := script.take(hurry=True):
                return chunk
    return None


async def _measure(spoken: list[Clip]) -> dict[str, int]:
    ears, voice = WhisperEars(WHISPER, SETTINGS.threads), Piper(VOICE, SETTINGS.threads)
    brain = embedded_brain(SETTINGS, AsyncExitStack())
    robot, persona = SimulatedRobot(), load_persona("plain", Path(tempfile.gettempdir(), "none"))
    tools = LocalStage(Assembly([Body(wheels=robot, head=robot, camera=robot)]), persona).tools
    rows = []
    try:
        await brain.warm(Prompt(persona, tools))
        for clip in spoken:
            marks = [time.perf_counter()]
            text = await ears.transcribe(clip.audio)
            marks.append(time.perf_counter())
            chunk = await _first_chunk(brain, Prompt(persona, tools, (UserWords(text),)))
            marks.append(time.perf_counter())
            await asyncio.sleep(0.3)  # the engine stops
            if chunk:
                start = time.perf_counter()
                await voice.speak(chunk)
                rows.append((marks[1] - marks[0], marks[2] - marks[1], time.perf_counter() - start))
    finally:
        await brain.close()
    columns = zip(("Whisper", "brain", "Piper"), zip(*rows, strict=True), strict=True)
    return {name: percentile([1000 * s for s in seconds], 50) for name, seconds in columns}


def floor_ms(spoken: list[Clip]) -> dict[str, int]:
    return asyncio.run(_measure(spoken[:12]))
