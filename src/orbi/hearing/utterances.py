"""Joins a voice's stretches into one utterance, and decides when the turn is over."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from orbi.contracts.audio import HEARING_RATE, from_pcm
from orbi.contracts.hearing import Ears, Listener, Utterance
from orbi.contracts.stage import Pause, Speech, SpeechAudio, SpeechStarted
from orbi.contracts.tasks import cancel
from orbi.hearing.endpoint import patience

MAX_UTTERANCE_SECONDS = 28
"""Within Whisper's 30. Past it, what has been said so far is answered."""
BYTES_PER_SECOND = 2 * HEARING_RATE


class Utterances:
    def __init__(self, ears: Ears) -> None:
        self._ears = ears
        self._pcm = bytearray()
        self._task: asyncio.Task[None] | None = None

    def take(self, message: Speech, listener: Listener) -> None:
        match message:
            case SpeechStarted():
                if self._task:
                    self._task.cancel()
                listener.voice_started()
            case SpeechAudio():
                self._pcm += message.pcm
            case Pause():
                listener.voice_paused()
                self._start(self._settle(message.silence_seconds, listener))

    async def close(self) -> None:
        await cancel(self._task)

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        self._task = asyncio.create_task(work)

    async def _settle(self, silence_seconds: float, listener: Listener) -> None:
        """Draft a reply at once, and commit it unless the voice goes on, which cancels this."""
        clock = asyncio.get_running_loop().time
        paused_at = clock()
        ended_at = paused_at - silence_seconds
        text = await self._ears.transcribe(from_pcm(self._pcm))
        if text:
            wait = patience(await listener.draft(Utterance(text, ended_at, paused_at, clock())))
            await asyncio.sleep(ended_at + wait.least - clock())
            with suppress(TimeoutError):
                async with asyncio.timeout_at(ended_at + wait.most):
                    await listener.draft_ready()
            listener.commit()
        else:
            listener.nothing_said()
        self._pcm.clear()
