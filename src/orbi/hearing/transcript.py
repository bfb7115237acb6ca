"""The audio of one utterance, and its words."""

import asyncio

from orbi.contracts.audio import HEARING_RATE, Samples, from_pcm
from orbi.contracts.hearing import Ears

SEGMENT_SECONDS = 10
"""Longer speech is set down at a pause, so that only its end is left to transcribe at the end."""
MOST_UNBROKEN_SECONDS = 28
"""Whisper takes 30."""
MOST_SECONDS = 60
SURE_PROBABILITY = 0.97
SURE_FRAMES = 4
"""Nearly every word reaches this, and a sneeze or a cry seldom does."""
LIKELY_PROBABILITY = 0.7
"""Enough over a reply: the canceller mangles a short "stop", which must not be missed."""
_BYTES_PER_SECOND = 2 * HEARING_RATE


class Transcript:
    def __init__(self, ears: Ears) -> None:
        self.over_reply = False
        self._ears = ears
        self._sure_frames = 0
        self._pcm = bytearray()
        self._set_down = 0
        self._segments: list[asyncio.Task[str]] = []

    @property
    def is_full(self) -> bool:
        unbroken = (len(self._pcm) - self._set_down) / _BYTES_PER_SECOND
        return unbroken >= MOST_UNBROKEN_SECONDS or self.seconds >= MOST_SECONDS

    @property
    def audio(self) -> Samples:
        return from_pcm(self._pcm)

    @property
    def seconds(self) -> float:
        return len(self._pcm) / _BYTES_PER_SECOND

    @property
    def _rest(self) -> Samples:
        return from_pcm(self._pcm[self._set_down :])

    @property
    def _sure(self) -> bool:
        return self._sure_frames >= SURE_FRAMES

    def add(self, pcm: bytes, probability: float) -> None:
        enough = LIKELY_PROBABILITY if self.over_reply else SURE_PROBABILITY
        self._sure_frames += probability >= enough
        self._pcm += pcm

    def pause(self) -> None:
        if len(self._pcm) - self._set_down >= SEGMENT_SECONDS * _BYTES_PER_SECOND:
            self._segments.append(
                asyncio.create_task(self._ears.transcribe(self._rest, self._sure))
            )
            self._set_down = len(self._pcm)

    async def words(self) -> str:
        audio = self._rest
        texts = [await asyncio.shield(segment) for segment in self._segments]
        if len(audio):
            texts.append(await self._ears.transcribe(audio, self._sure))
        return " ".join(filter(None, texts))

    def clear(self) -> None:
        for segment in self._segments:
            segment.cancel()
        self._set_down, self._pcm, self._segments, self._sure_frames = 0, bytearray(), [], 0
