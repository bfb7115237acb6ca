"""Joins a voice's stretches into one utterance, and decides when the turn is over."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress

from orbi.contracts.hearing import Ears, Listener, Utterance
from orbi.contracts.stage import Pause, Speech, SpeechAudio, SpeechStarted
from orbi.contracts.tasks import cancel
from orbi.hearing.endpoint import WORDLESS_SECONDS, patience
from orbi.hearing.transcript import Transcript
from orbi.hearing.wake import Attention

FIRST_READ_SECONDS = 1.1
"""Of audio, of which half a second is pre-roll."""
READ_EVERY_SECONDS = 2.0
_MURMUR = re.compile(r"(?:\W*+\b(?:m+h*m+|h+m+|u+h+|u+m+|a+h+|o+h+|h+u+h+|aha|ha)+\b)+\W*", re.I)
"""How Whisper spells sounds that are not words. Over a reply they mean "go on"."""


class Utterances:
    def __init__(self, ears: Ears, attention: Attention) -> None:
        self._transcript = Transcript(ears)
        self._attention = attention
        self._attending = False
        self._read_at = FIRST_READ_SECONDS
        self._task: asyncio.Task[None] | None = None

    def take(self, message: Speech, listener: Listener) -> None:
        match message:
            case SpeechStarted():
                if self._task:
                    self._task.cancel()
                if not self._transcript.seconds:
                    self._attending = self._attention.is_open(listener.quiet_seconds)
                    self._transcript.over_reply = listener.replying
                    self._read_at = FIRST_READ_SECONDS
                if self._attending:
                    listener.voice_started()
            case SpeechAudio():
                was_full = self._transcript.is_full
                self._transcript.add(message.pcm, message.probability)
                if self._transcript.is_full and not was_full:
                    listener.heard_enough()
                elif self._transcript.seconds >= self._read_at and self._attending:
                    self._start(lambda: self._read_ahead(listener), listener)
            case Pause(silence_seconds):
                self._transcript.pause()
                if self._attending:
                    listener.voice_paused()
                self._start(lambda: self._settle(silence_seconds, listener), listener)

    async def close(self) -> None:
        self._transcript.clear()
        await cancel(self._task)

    def _start(self, work: Callable[[], Awaitable[None]], listener: Listener) -> None:
        async def guarded() -> None:
            try:
                await work()
            except Exception as error:
                self._transcript.clear()
                listener.hearing_failed(error)

        if self._task:
            self._task.cancel()
        self._read_at = self._transcript.seconds + READ_EVERY_SECONDS
        self._task = asyncio.create_task(guarded())

    async def _read_ahead(self, listener: Listener) -> None:
        """The last word may be half said. Those before it seldom change."""
        stable = (await self._transcript.words()).rpartition(" ")[0]
        if stable and not _MURMUR.fullmatch(stable):
            listener.words_so_far(stable)

    async def _settle(self, silence_seconds: float, listener: Listener) -> None:
        """Draft a reply at once, and commit it unless the voice goes on, which cancels this."""
        clock = asyncio.get_running_loop().time
        paused_at = clock()
        ended_at = paused_at - silence_seconds
        text = await self._transcript.words()
        murmured = self._transcript.over_reply and _MURMUR.fullmatch(text)
        if text and not murmured and self._attention.accepts(text):
            self._attending = True
            self._attention.open()
            wait = patience(await listener.draft(Utterance(text, ended_at, paused_at, clock())))
            await asyncio.sleep(ended_at + wait.least - clock())
            with suppress(TimeoutError):
                async with asyncio.timeout_at(ended_at + wait.most):
                    await listener.draft_ready()
            listener.commit()
        else:
            # It may yet prove the start of something: half a word, or half the wake phrase.
            await asyncio.sleep(ended_at + WORDLESS_SECONDS - clock())
            listener.nothing_said()
        self._transcript.clear()
