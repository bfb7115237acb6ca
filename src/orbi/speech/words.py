"""Turns one written word into what a voice should say."""

import regex

_LIST_MARK = regex.compile(r"#+|[-*+•>]+|\d{1,2}[.)]|[-=_:|]{3,}")
_LINK = regex.compile(r"[<(]?https?://(?:www\.)?([\w.-]*\w)\S*?([.,!?;:]*)[>)]?")
_MONEY = regex.compile(r"\$(\d[\d,]*(?:\.\d+)?)(?![\w.,]*\w)")
_UNVOICED = regex.compile(
    r"[*`~|\[\]{}\\\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}"
    r"\p{Cc}\p{Cf}\p{Cs}\N{VARIATION SELECTOR-16}\N{COMBINING ENCLOSING KEYCAP}]"
)


def plain(word: str, starts_line: bool) -> list[str]:
    """Return the word without its Markdown, emoji or address: none, one or a few words."""
    if starts_line and _LIST_MARK.fullmatch(word):
        return []
    if word == "*":
        return ["times"]
    word = _UNVOICED.sub("", regex.sub(r"(?<=\d)\*(?=\d)", " times ", word))
    if link := _LINK.fullmatch(word):
        return [link[1] + link[2]]
    word = _MONEY.sub(lambda m: f"{m[1]} {'dollar' if m[1] == '1' else 'dollars'}", word)
    return regex.sub(r"_(?=\w)", " ", word).replace("_", "").split()
