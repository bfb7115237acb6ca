"""Reads the training data: groups of templates, the voices that alter them, and the cast."""

import random
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Self, TypeVar

from pydantic import BaseModel, Field, ValidationError

from orbi.contracts.errors import OrbiError, first_problem
from orbi.contracts.files import nearest, read_toml
from orbi.contracts.tools import OWN_TOOLS, ToolSpec
from orbi.training.templates import Filling

SEED = Path(__file__).with_name("seed")
TRIAL_FILLINGS = 5
_Some = Annotated[tuple[str, ...], Field(min_length=1)]


class _Table(BaseModel, frozen=True, extra="forbid"):
    pass


_Read = TypeVar("_Read", bound=_Table)


class Group(_Table, frozen=True):
    turns: _Some
    weight: Annotated[float, Field(ge=0)] = 1
    needs: frozenset[str] = frozenset()
    lacks: frozenset[str] = frozenset()
    unless_offered: bool = False
    """It is left out once a device has been offered, which might do what it refuses."""


class Data(_Table, frozen=True):
    slots: dict[str, Annotated[tuple[str | dict[str, str], ...], Field(min_length=1)]] = {}
    groups: dict[str, Group] = {}

    def in_voice(self, voice: Self) -> Self:
        return type(self)(slots=self.slots | voice.slots, groups=self.groups | voice.groups)


class Role(_Table, frozen=True):
    share: float
    persona: str = ""
    voice: str = ""
    name: str = ""
    prompt: str = ""
    naive: bool = False


class MenuEntry(_Table, frozen=True):
    names: _Some
    descriptions: _Some
    parameters: tuple[str | tuple[str, ...], ...]
    """A name, or the choices."""
    share: float = 1
    part: str = ""

    def spec(self, name: str, description: str) -> ToolSpec:
        properties = {str(p): {} if isinstance(p, str) else {"enum": p} for p in self.parameters}
        return ToolSpec(name, description, {"properties": properties})


class Cast(_Table, frozen=True):
    cast: tuple[Role, ...]
    held_out: tuple[str, ...]
    tools: dict[str, MenuEntry]


def _read(kind: type[_Read], path: Path) -> _Read:
    try:
        return kind.model_validate(read_toml(path))
    except ValidationError as error:
        field, reason = first_problem(error)
        raise OrbiError(f"{path}: {field}: {reason}. See docs/training.md for the form.") from None


def shipped_cast() -> Cast:
    return _read(Cast, SEED.with_name("cast.toml"))


def shipped_data() -> Data:
    return _joined(_read(Data, path) for path in sorted(SEED.glob("*.toml")))


def _joined(files: Iterable[Data]) -> Data:
    """Groups of one name pool their turns, under the greatest weight."""
    whole = Data()
    for file in files:
        whole.slots.update(file.slots)
        for name, group in file.groups.items():
            if other := whole.groups.get(name):
                pooled = {"turns": other.turns + group.turns}
                group = max(other, group, key=lambda one: one.weight).model_copy(update=pooled)
            whole.groups[name] = group
    return whole


def voiced(data: Data, path: Path) -> Data:
    """Return the data as a voice's file alters it, refusing a file that cannot be filled in."""
    voice = _read(Data, path)
    if voice == Data():
        raise OrbiError(f"{path} has no groups and no slots: see docs/training.md for the form.")
    data, chance = data.in_voice(voice), random.Random(0)
    slots = {**data.slots, "name": ["Robot"]}
    for name, group in data.groups.items():
        for tool in sorted((group.needs | group.lacks) - OWN_TOOLS):
            fix = (
                f"did you mean {meant!r}?" if (meant := nearest(tool, OWN_TOOLS)) else "remove it."
            )
            raise OrbiError(f"{path}: the group {name} names no tool of Orbi's, {tool!r}: {fix}")
        for number, turn in enumerate(group.turns, 1):
            try:
                for _ in range(TRIAL_FILLINGS if name in voice.groups else 1):
                    check_form(Filling(slots, chance).of(turn))
            except ValueError as error:
                raise OrbiError(f"{path}: turn {number} of the group {name}: {error}.") from None
    return data


def check_form(turn: str) -> None:
    for line in filter(None, map(str.strip, turn.splitlines())):
        if not line.startswith(("User: ", "Memory: ", "Note: ", "Event: ", "Result: ", "New ")):
            raise ValueError(f"{line!r} does not open with 'User: ' or another such word")
        _, arrow, reply = line.partition(" -> ")
        if arrow and (reply.count('"') % 2 or not reply.endswith(('"', ")"))):
            raise ValueError(f"the reply {reply!r} is neither a call nor in straight quotes")
    if "User: " in turn and " -> " not in turn:
        raise ValueError("it has no reply: write one after ' -> '")
