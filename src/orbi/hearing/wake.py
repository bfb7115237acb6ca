"""An optional wake phrase, found in the transcript, so that any phrase works with no training."""

import re
from difflib import SequenceMatcher

OPEN_SECONDS = 15
LEAST_LIKENESS = 0.86
# Whisper spells a name that it does not know in many ways: "Jibo", "Gibbo", "Jeebo".
_ALIKE = (
    (r"[\W_]", ""),
    (r"ph", "f"),
    (r"c(?=[eiy])|z", "s"),
    (r"ck|c|q", "k"),
    (r"g(?=[eiy])", "j"),
    (r"ee|ea|ie|y", "i"),
    (r"(?<=[aiou])[hw]\b|e\b", ""),
    (r"(.)\1+", r"\1"),
)


def _sound(words: list[str]) -> str:
    text = "".join(words).casefold()
    for pattern, replacement in _ALIKE:
        text = re.sub(pattern, replacement, text)
    return text


def mentions(text: str, phrase: str) -> bool:
    words, wanted = re.findall(r"[\w']+", text), phrase.split()
    sound = _sound(wanted)
    return any(
        SequenceMatcher(None, sound, _sound(words[start : start + length])).ratio()
        >= LEAST_LIKENESS
        for start in range(len(words))
        for length in range(1, len(wanted) + 2)
    )


class Attention:
    """Whether speech is meant for the robot. With no phrase, all of it is."""

    def __init__(self, phrase: str | None) -> None:
        self._phrase = phrase
        self._open = False

    def is_open(self, quiet_seconds: float) -> bool:
        """Ask as a voice starts, giving how long the conversation has been silent."""
        self._open = self._open and quiet_seconds < OPEN_SECONDS
        return self._open or not self._phrase

    def accepts(self, text: str) -> bool:
        return self._open or not self._phrase or mentions(text, self._phrase)

    def open(self) -> None:
        self._open = True

    def close(self) -> None:
        self._open = False
