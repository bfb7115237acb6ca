"""Turns one written word into what a voice should say."""

import regex

_LIST_MARK = regex.compile(r"#+|[-*+•>]+|\d{1,2}[.)]|[-=_:|]{3,}")
_LINK = regex.compile(r"[<(]?https?://(?:www\.)?([\w.-]*\w)\S*?([.,!?;:]*)[>)]?")
_ANSWER = regex.compile(r"(?!1\.)\d+\.")
_OPERATORS = {"*": "times", "/": "divided by"}
_UNVOICED = regex.compile(
    r"[*`~|\[\]{}\\\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}"
    r"\p{Cc}\p{Cf}\p{Cs}\N{VARIATION SELECTOR-16}\N{COMBINING ENCLOSING KEYCAP}]"
)


def is_list_mark(word: str, opens_reply: bool) -> bool:
    """Ask of a word that starts a line. A reply that opens with "12." is giving an answer."""
    return bool(_LIST_MARK.fullmatch(word)) and not (opens_reply and _ANSWER.fullmatch(word))


def plain(word: str, previous: str) -> list[str]:
    """Return the word without its Markdown, emoji or address: none, one or a few words."""
    if word in _OPERATORS and previous[-1:].isdigit():
        return _OPERATORS[word].split()
    word = _UNVOICED.sub("", regex.sub(r"(?<=\d)\*(?=\d)", " times ", word))
    if link := _LINK.fullmatch(word):
        return [link[1] + link[2]]
    return regex.sub(r"_(?=\w)", " ", word).replace("_", "").split()
