"""The compact dialect: a plain transcript that a small model continues, held by a grammar.

    User: Come here. -> move("forward", 50)
    Result: Moved forward 50 cm. -> "Here I am."

Each token between a person's last word and the reply costs about 25 ms on two cores. This puts
two there and one more for the decision, where a chat template and JSON put dozens.
"""

import tomllib
from importlib.resources import files

from orbi.brains.client import Json
from orbi.brains.compact_reader import CompactReader
from orbi.brains.compact_text import NOT_FOR_IT, QUIET, Transcript, flat
from orbi.brains.cue_guide import few
from orbi.brains.grammar import grammar, one_line
from orbi.brains.head_words import in_words
from orbi.brains.turns import by_turn
from orbi.contracts.brain import (
    Chore,
    Note,
    Outcome,
    Prompt,
    UserWords,
)
from orbi.contracts.tools import ToolSpec

MOST_REPLY_TOKENS = 120
MOVE_RELUCTANCE = 0.3
"""Subtracted from the logit of a moving tool's name: a wrong move is worse than a missed one."""
OFFER_EAGERNESS = 1.5
"""Added to that of an offered tool, which has no examples, and so loses to "I can't"."""
_TO_USE_A_MEMORY = [("I", -3.0), ("Yes", -3.0), ("That", -3.0), (" recall", -5.0)]
"""Given one, it would still say "I don't know", speak as the user, or only agree with it."""
_WHEN_TRAINED: Json = {
    "lessons": [],
    "asides": {"offer": "", "occasion": ""},
    "reluctance": {"ignore": 2.0, "cancel": 4.0, "list": 2.0},
}
"""Ignored words are lost, and with one timer set, it took the next for a request about that one."""


class CompactDialect:
    path = "completions"
    history_bytes = 2_400

    def __init__(self, trained: bool = False) -> None:
        """A model that was trained on the dialect needs no example turns, and little nudging."""
        lessons = (files("orbi.brains") / "compact_lessons.toml").read_text(encoding="utf-8")
        data = _WHEN_TRAINED if trained else tomllib.loads(lessons)
        self._trained = trained
        self._transcript = Transcript(data["lessons"], data["asides"])
        self._reluctance = [(f" {token}", -amount) for token, amount in data["reluctance"].items()]

    def transcript(self, prompt: Prompt) -> str:
        """Return what the model reads, leaving the end of any last words open."""
        text = self._transcript.of(self._shown(prompt))
        return text.rstrip(".?!,…- ") if prompt.messages else text

    def request(self, prompt: Prompt) -> Json:
        prompt = self._shown(prompt)
        tools = callable_now(prompt)
        return {
            "prompt": f"{self._transcript.of(prompt)} ->",
            "grammar": grammar(tools, silences(prompt), few(prompt.repertoire)),
            "stop": ["\n"],
            "max_tokens": MOST_REPLY_TOKENS,
            "temperature": 0,
            "logit_bias": self._nudges(prompt, tools),
        }

    def _nudges(self, prompt: Prompt, tools: list[ToolSpec]) -> list[tuple[str, float]]:
        caution = {_opening(tool): -MOVE_RELUCTANCE for tool in tools if tool.moves}
        openings = {' "', *map(_opening, tools), f" {NOT_FOR_IT[:-2]}"}
        reluctance = [pair for pair in self._reluctance if pair[0] in openings]
        if self._trained:
            return [*reluctance, *caution.items()]
        just_asked = prompt.messages and isinstance(prompt.messages[-1], UserWords)
        guests = [tool for tool in tools if just_asked and tool not in prompt.tools]
        leanings = {_opening(tool): OFFER_EAGERNESS for tool in guests} | caution
        return [*reluctance, *leanings.items(), *_TO_USE_A_MEMORY * _has_recalled(prompt)]

    def chore_request(self, chore: Chore) -> Json:
        if chore.code:
            shown = "".join(f"\n\n{text}\n```python\n{code}\n```" for text, code in chore.examples)
            prompt = f"{chore.instruction}{shown}\n\n{chore.text}\n```python\n".replace("<|", "< |")
            return {
                "prompt": prompt,
                "stop": ["```"],
                "max_tokens": chore.most_tokens,
                "temperature": 0,
            }
        shown = "".join(f"\n\nText: {text}\nAnswer: {answer}" for text, answer in chore.examples)
        return {
            "prompt": f"{chore.instruction}{shown}\n\nText: {flat(chore.text)}\nAnswer:",
            "grammar": one_line(chore.openings),
            "stop": ["\n"],
            "max_tokens": chore.most_tokens,
            "temperature": 0,
        }

    def reader(self, prompt: Prompt) -> CompactReader:
        return CompactReader(self._shown(prompt).known)

    def _shown(self, prompt: Prompt) -> Prompt:
        return in_words(prompt) if self._trained else prompt


def silences(prompt: Prompt) -> list[str]:
    quiet, has_acted = prompt.leeway.quiet, bool(_used(prompt))
    return [QUIET] * (quiet != "never") + [NOT_FOR_IT] * (quiet == "if overheard" and not has_acted)


def _used(prompt: Prompt) -> list[str]:
    """The tools that this turn has called."""
    latest = by_turn(prompt.messages)[-1:]
    return [m.call.name for turn in latest for m in turn if isinstance(m, Outcome)]


def _opening(tool: ToolSpec) -> str:
    return f" {tool.name.split('_')[0]}"


def _has_recalled(prompt: Prompt) -> bool:
    return any(isinstance(last, Note) and last.recalled for last in prompt.messages[-1:])


def callable_now(prompt: Prompt) -> list[ToolSpec]:
    """Left to itself a small model repeats a call without end, so each tool gets two a turn."""
    used = _used(prompt)
    free = (tool for tool in prompt.known if prompt.leeway.allows(tool.name))
    return [tool for tool in free if prompt.may_call and used.count(tool.name) < 2]
