"""Keeps account of which of a turn's words have been heard."""

from dataclasses import dataclass
from itertools import accumulate

from orbi.contracts.events import Publish, Said
from orbi.contracts.speech import Chunk


@dataclass
class _Sent:
    step: int
    chunk: Chunk
    seconds: float
    fraction: float = 0

    def heard_words(self) -> list[str]:
        """A word counts once half of it has been played, taking letters to be equally long."""
        words = self.chunk.text.split()
        played = self.fraction * (len(self.chunk.text) + 1)
        ends = accumulate(len(word) + 1 for word in words)
        return [w for w, end in zip(words, ends, strict=True) if end - len(w) / 2 <= played]


class Playout:
    """Publishes each sentence as its last word is played."""

    def __init__(self, publish: Publish) -> None:
        self.sentences: list[str] = []
        self._publish = publish
        self._sent: list[_Sent] = []
        self._told = 0

    @property
    def unfinished(self) -> int:
        return sum(sent.fraction < 1 for sent in self._sent)

    @property
    def seconds_left(self) -> float:
        return sum(sent.seconds * (1 - sent.fraction) for sent in self._sent)

    def add(self, step: int, chunk: Chunk, seconds: float) -> int:
        """Return the clause's index."""
        self._sent.append(_Sent(step, chunk, seconds))
        return len(self._sent) - 1

    def played(self, index: int, fraction: float) -> None:
        self._sent[index].fraction = fraction
        if fraction == 1 and self._sent[index].chunk.ends == "sentence":
            self._tell(index + 1)

    def begun(self, step: int) -> bool:
        return any(sent.step == step and sent.fraction for sent in self._sent)

    def heard(self, step: int) -> str:
        """Return the words and cues that were played, spelt as the model would."""
        begun = (sent for sent in self._sent if sent.step == step and sent.fraction)
        return " ".join(str(part) for s in begun for part in (*s.chunk.cues, *s.heard_words()))

    def finish(self) -> None:
        """Publish the heard part of a sentence that was cut short."""
        self._tell(len(self._sent))

    def _tell(self, end: int) -> None:
        clauses, self._told = self._sent[self._told : end], end
        if words := " ".join(word for sent in clauses for word in sent.heard_words()):
            self.sentences.append(words)
            self._publish(Said(words))
