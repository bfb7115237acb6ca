"""Cuts a streamed reply into chunks at the places where a speaker would breathe."""

from collections.abc import Iterable

import regex

from orbi.contracts.speech import Chunk
from orbi.speech.markup import MarkupFilter
from orbi.speech.words import is_list_mark, plain

FEWEST_HURRIED_WORDS = 2
MOST_WORDS = 30
_SENTENCE_END = regex.compile(r"[.!?…。！？][\"'”’)]*$")
_CLAUSE_END = regex.compile(r"[,;:—][\"'”’)]*$")
_ABBREVIATION = regex.compile(
    r"\(?(?:(?:\p{L}\.){2,}|[A-HJ-Z]\.|(?i:mr|mrs|ms|dr|prof|st|mt|jr|sr|vs|approx)\.)"
)
# Cut after one of these, a voice stresses it ("ay", "thee") or a number loses its unit.
_LEANS_ON_NEXT = regex.compile(r"(?i:a|an|the|to|of)|.*\d")

# These are whole without waiting a token for the space after them.
_CANNOT_GROW = regex.compile(r"\p{L}+(?:n['’]t|['’](?:m|re|ll|ve))")


class StreamedScript:
    def __init__(self, tool_names: Iterable[str] = ()) -> None:
        self._markup = MarkupFilter(tool_names)
        self._partial_word = ""
        self._starts_line = True
        self._words: list[str] = []
        self._line_ends: set[int] = set()
        self._taken = 0

    def write(self, text: str) -> None:
        self._split(self._markup.feed(text))

    def close(self) -> str:
        self._split(self._markup.feed("", final=True) + "\n")
        return " ".join(self._words)

    def take(self, hurry: bool) -> Chunk | None:
        if hurry and _CANNOT_GROW.fullmatch(self._partial_word):
            self._split(" ")
        best: Chunk | None = None
        waiting = self._words[self._taken : self._taken + MOST_WORDS]
        hurry = hurry or len(waiting) == MOST_WORDS
        for count, word in enumerate(waiting, 1):
            text = " ".join(waiting[:count])
            abbreviated = _ABBREVIATION.fullmatch(word)
            if self._taken + count in self._line_ends or (
                _SENTENCE_END.search(word) and not abbreviated
            ):
                best = Chunk(text, "sentence")
                break
            if not hurry or abbreviated:
                continue
            if _CLAUSE_END.search(word):
                best = Chunk(text, "clause")
            elif not (best and best.ends == "clause") and (
                count == MOST_WORDS
                or (count >= FEWEST_HURRIED_WORDS and not _LEANS_ON_NEXT.fullmatch(word))
            ):
                best = Chunk(text, "word")
        if best:
            self._taken += len(best.text.split())
        return best

    def _split(self, text: str) -> None:
        *whole, self._partial_word = regex.split(r"(\s)", self._partial_word + text)
        for written, space in zip(whole[::2], whole[1::2], strict=True):
            alone = space == "\n" and written[:1].isdigit()
            if alone or not (self._starts_line and is_list_mark(written, not self._words)):
                for word in plain(written, "".join(self._words[-1:])):
                    self._add(word)
            if space == "\n":
                self._line_ends.add(len(self._words))
            self._starts_line = space == "\n" or (self._starts_line and not written)

    def _add(self, word: str) -> None:
        if regex.search(r"[\w\p{S}&%@]", word):
            self._words.append(word)
        elif len(self._words) > self._taken and not regex.search(r"\p{P}$", self._words[-1]):
            self._words[-1] += "," if regex.fullmatch(r"\p{Pd}+", word) else word
