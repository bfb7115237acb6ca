"""Fills in the templates that the training data is written in. `docs/training.md` has the rules."""

import random
from collections.abc import Mapping, Sequence

import regex

Slots = Mapping[str, Sequence[str | Mapping[str, str]]]
MOST_DEPTH = 30
_BRACES = regex.compile(r"\{((?:[^{}]++|(?R))*)\}")
_BAR = regex.compile(r"(\{(?:[^{}]++|(?1))*\})(*SKIP)(*FAIL)|\|")
_SLOT = regex.compile(r"(?P<drawn>(?P<slot>\w+)(?:#\d)?)(?:\.(?P<field>\w+))?")


class Filling:
    """One use of a template, in which a name always means the same. Raises `ValueError`."""

    def __init__(self, slots: Slots, chance: random.Random) -> None:
        self._slots, self._chance = slots, chance
        self._bound: dict[str, str] = {}
        self._drawn: dict[str, str | Mapping[str, str]] = {}

    def of(self, template: str, depth: int = 0) -> str:
        if depth > MOST_DEPTH:
            raise ValueError("a slot holds itself")
        text = _BRACES.sub(lambda found: self._value(found[1], depth + 1), template)
        if "{" in text or "}" in text:
            raise ValueError("a brace has no partner")
        return text

    def _value(self, inside: str, depth: int) -> str:
        if binding := regex.fullmatch(r"(?s)(\w+)=(.*)", inside):
            self._bound[binding[1]] = self._choice(binding[2], depth)
            return self._bound[binding[1]]
        if not (named := _SLOT.fullmatch(inside)):
            return self._choice(inside, depth)
        if inside not in self._bound:
            self._bound[inside] = self.of(self._drawing(named), depth)
        return self._bound[inside]

    def _choice(self, inside: str, depth: int) -> str:
        option = self._chance.choice(_BAR.split(inside)[::2])
        if ends := regex.fullmatch(r"(-?\d+)\.\.(-?\d+)", option):
            if (low := int(ends[1])) > (high := int(ends[2])):
                raise ValueError(f"the range {option} runs backwards")
            return str(self._chance.randint(low, high))
        return self.of(option, depth)

    def _drawing(self, named: regex.Match[str]) -> str:
        drawn, slot, field = named["drawn"], named["slot"], named["field"]
        if slot not in self._slots:
            raise ValueError(f"there is no slot {slot!r}")
        if drawn not in self._drawn:
            taken = [row for key, row in self._drawn.items() if key.partition("#")[0] == slot]
            rows = [row for row in self._slots[slot] if row not in taken] or self._slots[slot]
            self._drawn[drawn] = self._chance.choice(rows)
        row = self._drawn[drawn]
        if isinstance(row, str) and not field:
            return row
        if isinstance(row, str) or field not in row:
            raise ValueError(f"{named[0]!r} does not match the fields of the slot {slot!r}")
        return row[field]
