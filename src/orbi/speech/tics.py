"""Applies a persona's table of verbal tics to a stream of words."""

import regex

from orbi.contracts.cues import Cue
from orbi.contracts.persona import Tics

_PARTS = regex.compile(r"(?P<before>\p{P}*)(?P<core>.*?)(?P<after>\p{P}*)")


def _parts(word: str) -> tuple[str, str, str]:
    match = _PARTS.fullmatch(word)
    assert match, "the pattern matches any word"
    return match["before"], match["core"], match["after"]


def _bare(word: str) -> str:
    return _parts(word)[1].lower().replace("’", "'")


class TicTable:
    """Holds back only words that may be the start of a phrase. Its own output passes unchanged."""

    def __init__(self, tics: Tics) -> None:
        self._tics = tics
        self._phrases = {tuple(map(_bare, k.split())): v.split() for k, v in tics.phrases.items()}
        self._held: list[str] = []
        self._recent = ["", "", ""]
        self._opens_sentence = True
        self._owes_capital = False

    def feed(self, word: str) -> list[str | Cue]:
        self._held.append(word)
        return self._release(final=bool(_parts(word)[2]))

    def flush(self) -> list[str | Cue]:
        return self._release(final=True)

    def _release(self, final: bool) -> list[str | Cue]:
        out: list[str | Cue] = []
        while held := tuple(map(_bare, self._held)):
            if not final and any(p[: len(held)] == held and p != held for p in self._phrases):
                break
            length = next((n for n in range(len(held), 0, -1) if held[:n] in self._phrases), 0)
            words, self._held = self._held[: length or 1], self._held[length or 1 :]
            for word in self._replaced(words, held[:length]) if length else words:
                out += self._voiced(word)
        return out

    def _replaced(self, words: list[str], phrase: tuple[str, ...]) -> list[str]:
        (_, first, _), (_, _, after) = _parts(words[0]), _parts(words[-1])
        instead = self._phrases[phrase]
        if first.isupper() and not (instead or self._opens_sentence or len(words) > 1):
            return words  # the "A" of "vitamin A"
        self._owes_capital = self._opens_sentence
        if instead:
            return [*instead[:-1], instead[-1] + after]
        return [after] if after and not self._opens_sentence else []

    def _voiced(self, word: str) -> list[str | Cue]:
        if self._owes_capital:
            word, self._owes_capital = word[:1].upper() + word[1:], False
        before, core, after = _parts(word)
        particle = self._tics.question
        self._opens_sentence = bool(regex.search(r"[.!?]", after or before * (not core)))
        self._recent = [*self._recent[1:], core.lower()]
        out: list[str | Cue] = [word]
        if particle and "?" in after and core.lower() != _bare(particle.split()[-1]):
            out = [f"{before}{core},", *f"{particle}{after}".split()]
        if self._tics.thrice and core and len(set(self._recent)) == 1:
            self._recent = ["", "", ""]
            out.append(Cue("emote", self._tics.thrice))
        return out
