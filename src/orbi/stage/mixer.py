"""The speaker's only writer. Its clock is the samples that it is asked for."""

import threading
from collections import deque
from dataclasses import dataclass

import numpy as np

from orbi.contracts.audio import SPEAKING_RATE, Samples, from_pcm, silence
from orbi.contracts.stage import Clause, Played

PROGRESS_SAMPLES = SPEAKING_RATE // 10


@dataclass
class _Queued:
    clause: Clause
    samples: Samples
    position: int = 0

    def progress(self) -> Played:
        fraction = self.position / len(self.samples) if len(self.samples) else 1
        return Played(self.clause.generation, self.clause.index, fraction)


class Mixer:
    """Plays clauses in order, drops stale ones, and says how far it has come. Thread-safe."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._queue: deque[_Queued] = deque()
        self._generation = 0
        self._ducked = False
        self._sounding = False
        self._chord = silence(0)

    @property
    def sounding(self) -> bool:
        """Whether the last frame held the robot's voice."""
        return self._sounding

    def add(self, clause: Clause) -> None:
        queued = _Queued(clause, from_pcm(clause.pcm))
        with self._lock:
            if clause.generation >= self._generation:
                self._queue.append(queued)

    def sound(self, chord: Samples) -> None:
        """Play a chord now, over any voice."""
        with self._lock:
            self._chord = chord

    def stop(self, generation: int) -> None:
        with self._lock:
            self._generation = generation
            self._queue = deque(q for q in self._queue if q.clause.generation >= generation)

    def duck(self, ducked: bool) -> None:
        """Fade out and keep the place, or go on from it."""
        self._ducked = ducked

    def frame(self, count: int) -> tuple[Samples, list[Played]]:
        """Return the next `count` samples, and any progress worth telling."""
        out, progress, filled = silence(count), [], 0
        with self._lock:
            ducked, was_sounding = self._ducked, self._sounding
            while self._queue and filled < count and (was_sounding or not ducked):
                head = self._queue[0]
                start = head.position
                piece = head.samples[start : start + count - filled]
                out[filled : filled + len(piece)] = piece
                if start and not was_sounding:
                    out[: len(piece)] *= np.linspace(0, 1, len(piece), dtype=np.float32)
                filled += len(piece)
                head.position += len(piece)
                done = head.position == len(head.samples)
                if done:
                    self._queue.popleft()
                if (
                    done
                    or ducked
                    or (start - 1) // PROGRESS_SAMPLES < (head.position - 1) // PROGRESS_SAMPLES
                ):
                    progress.append(head.progress())
            if ducked and filled:
                out *= np.linspace(1, 0, count, dtype=np.float32)
            self._sounding = filled > 0 and not ducked
            chord, self._chord = self._chord[:count], self._chord[count:]
        out[: len(chord)] += chord
        return out, progress
