"""Writes a prompt as the compact dialect's transcript."""

import json
from collections.abc import Mapping, Sequence

from orbi.brains.client import Json
from orbi.brains.cue_guide import few, with_only
from orbi.brains.perspective import to_the_user
from orbi.brains.turns import words_in
from orbi.contracts.brain import (
    Message,
    Note,
    Occasion,
    Offer,
    Outcome,
    Prompt,
    Reply,
    UserWords,
    offered,
)
from orbi.contracts.persona import Example
from orbi.contracts.tools import ToolCall, ToolSpec, parameter_names

QUIET = "nothing()"
NOT_FOR_IT = "ignore()"
NAIVE = "You know nothing of the world but what you are taught."
_UNTAUGHT = Example(user="What is the longest river?", reply="Nobody taught me. What is a river?")


class Transcript:
    """`lessons` and `asides` are those of `compact_lessons.toml`. A trained model has none.

    An adapter has learned this very text, so a change here needs the adapter scored again.
    """

    def __init__(self, lessons: Sequence[Json], asides: Mapping[str, str]) -> None:
        self._lessons, self._asides = lessons, asides

    def of(self, prompt: Prompt) -> str:
        return self._prefix(prompt) + self._lines(prompt.messages, prompt.tools)

    def _lines(self, messages: Sequence[Message], own: Sequence[ToolSpec] = ()) -> str:
        text, tools = "", (*own, *offered(messages))
        previous: Message | None = None
        for message in messages:
            match message:
                case UserWords(words):
                    # Words that got no reply are read with the next, so the model never sees a gap.
                    text += " " if isinstance(previous, UserWords) else "\nUser: "
                    text += _sentence(words)
                case Occasion(happened):
                    text += self._asides["occasion"] * (message is words_in(messages)[-1])
                    text += f"\nEvent: {flat(happened)}"
                case Note(note, recalled=True):
                    goes_on = isinstance(previous, Note) and previous.recalled
                    text += (" " if goes_on else "\nMemory: ") + flat(to_the_user(note))
                case Note(note):
                    text += f"\nNote: {flat(note)}"
                case Offer(fresh):
                    text += self._asides["offer"] * (self._asides["offer"] not in text)
                    text += "".join(f"\nNew action: {flat(tool.menu_line)}" for tool in fresh)
                case Outcome(_, result):
                    text += f"\nResult: {flat(result.text)}"
                case Reply(words, calls):
                    parts = [_quoted(words)] * bool(words) + [
                        _call_text(call, tools) for call in calls
                    ]
                    text += f" -> {' '.join(parts) or QUIET}"
            previous = message
        return text

    def _prefix(self, prompt: Prompt) -> str:
        persona, cues = prompt.persona, few(prompt.repertoire)
        is_trained = not self._lessons
        has = {*(tool.name for tool in prompt.tools), *map(str, cues)}
        return "\n".join(
            [
                flat(prompt.persona.prompt),
                *[NAIVE] * (persona.naive and is_trained),
                "You reply with words in quotes, or with one of these actions:",
                *(flat(tool.menu_line) for tool in prompt.tools),
                f"{QUIET} - Stay quiet, when asked to.",
                f"{NOT_FOR_IT} - The words came from a TV, or were said to someone else.",
                *[f"After a sentence you may add one of: {' '.join(map(str, cues))}"] * bool(cues),
                "",
                *(
                    self._lines((UserWords(e.user), Reply(with_only(cues, e.reply))))[1:]
                    for e in persona.examples or [_UNTAUGHT] * (persona.naive and is_trained)
                ),
                *(
                    with_only(cues, lesson["text"])
                    for lesson in self._lessons
                    if has.issuperset(lesson.get("needs", ()))
                    and has.isdisjoint(lesson.get("lacks", ()))
                    and lesson.get("naive", persona.naive) == persona.naive
                ),
            ]
        ).rstrip()


def flat(text: str) -> str:
    """Keep anyone's text from opening a line of its own, or spelling a control token."""
    return " ".join(text.split()).replace("<", "‹").replace("->", "→")


def _sentence(words: str) -> str:
    """Write words as the examples do. "come closer" is understood far less often."""
    text = flat(words)
    return text[:1].upper() + text[1:] + "." * text[-1:].isalnum()


def _quoted(words: str) -> str:
    return '"' + flat(words).replace('"', "'") + '"'


def _call_text(call: ToolCall, tools: Sequence[ToolSpec]) -> str:
    names = next(
        (parameter_names(t.parameters) for t in tools if t.name == call.name), list(call.arguments)
    )
    while names and names[-1] not in call.arguments:
        names.pop()
    arguments = json.dumps([call.arguments.get(name) for name in names], ensure_ascii=False)
    return flat(f"{call.name}({arguments[1:-1]})")
