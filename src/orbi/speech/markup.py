"""Takes cues, and what must never be voiced, out of streamed text, however it is split."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import regex

from orbi.contracts.cues import Cue
from orbi.speech.cues import ESML_TAGS, from_brackets, from_tag

_HIDDEN_TAGS = "think|thinking|thought|reasoning|tool_calls?|function_calls?|function|tool_code"
_CONTEXT = 2
"""This many spent characters are kept, for the patterns that look behind."""
_SYMBOLS = {
    r"\times": "times",
    r"\cdot": "times",
    r"\div": "divided by",
    r"\pm": "plus or minus",
    r"\approx": "is about",
    r"\sqrt": "the square root of",
    r"^\circ": "degrees",
    "^2": "squared",
    "^": "to the power of",
}


def _spell_maths(match: regex.Match[str]) -> str:
    text = regex.sub(r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}", r" \1 over \2 ", match["maths"])
    text = regex.sub(r"\\(?:text\w*|math\w+|left|right|boxed|[,;! ])|\}", "", text)
    text = regex.sub(r"(?<=\^)\{", "", text)
    for symbol, words in _SYMBOLS.items():
        text = regex.sub(rf"{regex.escape(symbol)}(?!(?<=\d)\d)", f" {words} ", text)
    return " ".join(regex.sub(r"[\\{_]", " ", text).split())


@dataclass(frozen=True)
class _Rule:
    """A span, once `opening` has matched. No pattern's match can grow with more text."""

    opening: regex.Pattern[str]
    span: regex.Pattern[str]
    replace: Callable[[regex.Match[str]], str | Cue]
    hides_unclosed: bool


def _rule(
    opening: str,
    rest: str = "",
    replace: Callable[[regex.Match[str]], str | Cue] = lambda _: " ",
    hides_unclosed: bool = False,
) -> _Rule:
    compiled = (
        regex.compile(p, regex.DOTALL | regex.IGNORECASE) for p in (opening, opening + rest)
    )
    return _Rule(next(compiled), next(compiled), replace, hides_unclosed)


_STRING = r'"(?:[^"\\]|\\.)*+"'
_ATTRIBUTE = r"""\s*+[\w-]++\s*+=\s*+(?:'[^'<>\n]{0,60}'|"[^"<>\n]{0,60}"|[^\s<]*+)"""
_TAG = rf"(?:{ESML_TAGS})\b|[a-z][\w:-]*+(?= *+/?>| ++[\w-]++=)"
"""Any other name counts only in the shape of a tag, which "a<b then b>a" is not."""
_UNCLOSED_CUE = (
    r"(?:pause|break):? [\d.]++s?+|(?:dance|sound|sfx|ssa|emoji):? (?-i:[a-z-]++)|[a-z][\w-]*+"
)
_RULES = (
    _rule(rf"<({_HIDDEN_TAGS})[\s>=]", r".*?</\1>", hides_unclosed=True),
    _rule(r"\[TOOL_REQUEST\]", r".*?\[END_TOOL_REQUEST\]", hides_unclosed=True),
    _rule(r"\[TOOL_CALLS\]", r"[^\n]*\n", hides_unclosed=True),
    _rule(r"```", r".*?```", hides_unclosed=True),
    _rule(r"\{\s*[\"']", r"(?:[^{}]|(\{(?:[^{}]|(?1))*+\}))*+\}", hides_unclosed=True),
    _rule(r"<((?:https?://|[\w.+-]++@)[^<>\s]{1,200})>", replace=lambda address: address[1]),
    _rule(rf"</?(?:{_TAG})[^<>\n]{{0,200}}>", replace=lambda tag: from_tag(tag[0]) or " "),
    _rule(r"<\|[^<>\n]{1,60}>"),
    _rule(r"(?<=\d )- (?=\d)", replace=lambda _: "minus "),
    _rule(rf"</?(?:{ESML_TAGS})\b(?:{_ATTRIBUTE})*+ *+/?+(?=.)"),  # never closed
    _rule(r"</?[a-z]++(?=\n)"),  # cut off
    _rule(r"\[([^\[\]\n]{1,40})\](?=[^(])", replace=lambda cue: from_brackets(cue[1]) or " "),
    _rule(rf"\[(?>{_UNCLOSED_CUE})(?=[^\[\]\n]{{0,120}}+[^\]])"),  # so not a link either
    _rule(r"\]\([^\s()]*+(?:\([^\s()]*+\))?\)", replace=lambda _: ""),
    _rule(r"\\[(\[]", r"(?<maths>.{0,400}?)\\[)\]]", _spell_maths),
    _rule(r"\$\$", r"(?<maths>[^$]{1,400})\$\$", _spell_maths),
    _rule(r"\$(?<maths>[^$\s](?:[^$\n]{0,60}[^$\s])?)\$(?=\D)", replace=_spell_maths),
    _rule(
        r"\$(\d++(?:,\d{3})*+(?:\.\d++)?+(?: (?:thousand|[mb]illion|trillion))?+)",
        r"(?=[^\w,. ]|[,.]\D| (?:[^tmb]|.{8})| .{0,8}\n)",
        lambda money: f"{money[1]} {'dollar' if money[1] == '1' else 'dollars'}",
    ),
)


class MarkupFilter:
    """Holds back only the text that may yet turn out to be markup."""

    def __init__(self, tool_names: Iterable[str] = ()) -> None:
        self._rules = list(_RULES)
        starts = r"[<\[{`\]\\$-]"
        if names := "|".join(map(regex.escape, tool_names)):
            call = rf"(?:{_STRING}|[^()\n])*+\)"
            self._rules.append(_rule(rf"\b(?:{names})\(", call, hides_unclosed=True))
            starts += r"|\b\w"
        self._starts = regex.compile(starts)
        self._text = " " * _CONTEXT

    def feed(self, text: str, final: bool = False) -> list[str | Cue]:
        text, position = self._text + text + "\n" * final, _CONTEXT
        out: list[str | Cue] = []
        while start := self._starts.search(text, position):
            out.append(text[position : start.start()])
            position = start.start()
            step = self._read(text, position, final)
            if step is None:
                break
            out.append(step[0])
            position = step[1]
        else:
            out.append(text[position:])
            position = len(text)
        self._text = text[position - _CONTEXT :]
        return out

    def _read(self, text: str, position: int, final: bool) -> tuple[str | Cue, int] | None:
        """Return what to keep of the text here and where it ends, or None to wait for more."""
        for rule in self._rules:
            match = rule.span.match(text, position, partial=True)
            if match and not match.partial:
                return rule.replace(match), match.end()
            if match and not final:
                return None
            if match and rule.hides_unclosed and rule.opening.match(text, position):
                return "", len(text)
        return text[position], position + 1
