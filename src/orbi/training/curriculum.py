"""Deals the data out as transcripts: one menu, and several conversations to follow it."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from orbi.contracts.brain import Prompt
from orbi.contracts.cues import Cue, Repertoire
from orbi.contracts.persona import Persona
from orbi.training.seed_data import Data, MenuEntry
from orbi.training.templates import Filling

CONVERSATIONS_A_MENU = 4
CONVERSATION_CHARACTERS = 500, 1700
VARIED_MENUS, RENAMED_TOOLS, WITHOUT_CUES = 0.3, 0.3, 0.15
STRAY_MEMORIES, STRAY_MEMORIES_WHEN_ASKED = 0.06, 0.5
EMOTES = ("happy", "excited", "laughing", "sad", "surprised", "curious", "confused")
_CUES = Repertoire((*(Cue("emote", name) for name in EMOTES), Cue("dance")))
_OPENS_SENTENCE = re.compile(r'(?:^(?:User|Memory|Event): |-> "|remember\(")\w', re.MULTILINE)
_USER_WORDS = re.compile(r"^User: (.*?)(?: -> |$)", re.MULTILINE)


@dataclass(frozen=True)
class Player:
    persona: Persona
    data: Data
    share: float


@dataclass(frozen=True)
class Sitting:
    opening: str
    conversations: Sequence[str]


class Scribe(Protocol):
    """Writes text as the running robot does."""

    def opening(self, prompt: Prompt) -> str: ...

    def has(self, persona: Persona, tool: str) -> bool: ...

    def speech(self, prompt: Prompt, words: str) -> str:
        """Return the words with the persona's tics, and only the cues that it can play."""


class Curriculum:
    """The same players always give the same endless stream, so a run can be resumed by counting."""

    def __init__(
        self,
        players: Sequence[Player],
        tools: dict[str, MenuEntry],
        scribe: Scribe,
        held_out: Iterable[str],
    ) -> None:
        """A turn in which the user says one of `held_out` is never dealt."""
        self._held_out = set(map(_bare, held_out))
        self._players, self._tools, self._scribe = players, tools, scribe
        self._chance = random.Random(0)
        self._decks: dict[tuple[str, ...], list[str]] = defaultdict(list)

    def __iter__(self) -> Iterator[Sitting]:
        while True:
            (player,) = self._chance.choices(self._players, [p.share for p in self._players])
            prompt, names = self._menu(player.persona)
            conversations = [
                self._conversation(player.data, prompt, names) for _ in range(CONVERSATIONS_A_MENU)
            ]
            yield Sitting(self._scribe.opening(prompt), conversations)

    def _menu(self, persona: Persona) -> tuple[Prompt, dict[str, str]]:
        """Return a prompt, and what each of its tools is called in it."""
        chance = self._chance
        luck: dict[str, float] = defaultdict(chance.random)
        entries = [
            (name, entry)
            for name, entry in self._tools.items()
            if luck[entry.part or name] < entry.share and self._scribe.has(persona, name)
        ]
        specs = {name: entry.spec(name, entry.descriptions[0]) for name, entry in entries}
        if chance.random() < VARIED_MENUS:
            specs = {
                name: entry.spec(
                    chance.choice(entry.names[1:] or [name]) if self._by(RENAMED_TOOLS) else name,
                    chance.choice(entry.descriptions),
                )
                for name, entry in chance.sample(entries, len(entries))
            }
        cues = _CUES.only([] if self._by(WITHOUT_CUES) else persona.cues)
        names = {name: spec.name for name, spec in specs.items()}
        return Prompt(persona, tuple(specs.values()), repertoire=cues), names

    def _conversation(self, data: Data, prompt: Prompt, names: dict[str, str]) -> str:
        slots = {**data.slots, "name": [prompt.persona.name]}

        def fill(template: str) -> str:
            return Filling(slots, self._chance).of(template)

        text, length = fill("\n{today}"), self._chance.randint(*CONVERSATION_CHARACTERS)
        while len(text) < length or " -> " not in text.rpartition("\nNote: ")[2]:
            groups = [
                group
                for group in data.groups.values()
                if group.needs <= names.keys()
                and group.lacks.isdisjoint(names)
                and not (group.unless_offered and "New action: " in text)
            ]
            (group,) = self._chance.choices(groups, [group.weight for group in groups])
            lines = filter(None, map(str.strip, fill(self._next_of(group.turns)).splitlines()))
            turn = "\n".join(lines)
            if self._held_out.isdisjoint(map(_bare, _USER_WORDS.findall(turn))):
                text += "\n" + self._with_stray_memory(turn, fill)
        text = _OPENS_SENTENCE.sub(lambda m: m[0][:-1] + m[0][-1].upper(), text)
        text = re.sub(r'(?<= -> ")[^"\n]*', lambda m: self._scribe.speech(prompt, m[0]), text)
        return re.sub(r'(?<=[>"] )\w+(?=\()', lambda m: names.get(m[0], m[0]), text)

    def _next_of(self, turns: tuple[str, ...]) -> str:
        if not (deck := self._decks[turns]):
            deck += self._chance.sample(turns, len(turns))
        return deck.pop()

    def _with_stray_memory(self, turn: str, fill: Callable[[str], str]) -> str:
        """The look-up runs on every turn, and often finds something beside the point."""
        words, arrow, rest = turn.partition(" -> ")
        if not (arrow and re.fullmatch(r"User: .*", words)) or "recall(" in rest:
            return turn
        if re.search(r"\b(I|[Mm]y)\b.*\?", words) and self._by(STRAY_MEMORIES_WHEN_ASKED):
            return f"{words}\n{fill('{beside}')} -> {rest}"
        return (
            f"{words}\n{fill('Memory: {fact.kept}')} -> {rest}"
            if self._by(STRAY_MEMORIES)
            else turn
        )

    def _by(self, share: float) -> bool:
        return self._chance.random() < share


def _bare(words: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", words.lower()))
