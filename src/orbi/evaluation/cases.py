"""Scenario files: what is said to the robot, and what counts as right. See docs/evaluation.md."""

import math
import random
import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from jsonschema import Draft202012Validator, SchemaError
from pydantic import (
    AfterValidator,
    BaseModel,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from orbi.contracts.errors import OrbiError, first_problem
from orbi.contracts.files import nearest, read_toml

SHIPPED = Path(__file__).with_name("scenarios")
SPLITS = ("test", "tuning")
Decision = Literal[
    "looking", "moving", "memory", "web", "tools", "chains", "quiet", "traps", "talk"
]
Kind = Literal[Decision, "devices", "bfcl", "told", "untold", "naivety"]
DECISIONS: tuple[Kind, ...] = get_args(Decision)
KINDS: tuple[Kind, ...] = get_args(Kind)


def _compiles(pattern: str) -> str:
    if "\b" in pattern:
        raise ValueError(r"a pattern with \b goes in single quotes")
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"it is not a regular expression ({error})") from None
    return pattern


def _is_schema(schema: dict[str, Any]) -> dict[str, Any]:
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        raise ValueError(f"it is not a JSON Schema ({error.message})") from None
    return schema


Pattern = Annotated[str, AfterValidator(_compiles)]
Words = Annotated[str, Field(pattern=r"\S", max_length=4_000)]


class _Table(BaseModel, frozen=True, extra="forbid"):
    pass


class Span(_Table, frozen=True):
    min: float = -math.inf
    max: float = math.inf

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.min > self.max:
            raise ValueError("its min is above its max")
        return self

    def holds(self, number: float) -> bool:
        return self.min <= number <= self.max


class OneOf(_Table, frozen=True):
    """Values as the Berkeley files give them. An empty text lets the argument be left out."""

    one_of: list[Any]


def _explained(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(_compiles(value) if isinstance(value, str) else value)
    except ValidationError:
        raise ValueError(
            "write a number, true, false, a pattern, {min = 1, max = 2} or {one_of = [1, 2]}"
        ) from None


Wanted = Annotated[bool | int | float | str | Span | OneOf, WrapValidator(_explained)]
Choice = Annotated[dict[str, dict[str, Wanted]], Field(min_length=1)]
"""One call: any one of these tools, each with what its arguments must be."""


class Earlier(_Table, frozen=True):
    """A turn that is played as written, with no model."""

    user: Words
    calls: dict[str, dict[str, Any]] = Field(default_factory=dict)
    reply: Words


class Function(_Table, frozen=True):
    """A tool as a server describes it."""

    name: str
    description: str
    parameters: Annotated[dict[str, Any], AfterValidator(_is_schema)]


class Case(_Table, frozen=True):
    kind: Kind
    user: Words
    typed: bool = False
    earlier: tuple[Earlier, ...] = ()
    memories: tuple[Words, ...] = ()
    device: dict[str, Any] | None = None
    functions: tuple[Function, ...] = ()
    results: dict[str, str] = Field(default_factory=dict)

    calls: tuple[Choice, ...] = ()
    may: tuple[str, ...] = ()
    words: Span | None = None
    says: Pattern = ""
    knows: Pattern = ""
    never_says: Pattern = ""
    overheard: bool = False

    @property
    def tool_names(self) -> set[str]:
        """Those that it may call."""
        return {*self.may, *(name for choice in self.calls for name in choice)}


def shipped_cases(split: str = "test") -> list[Case]:
    if split not in SPLITS:
        raise OrbiError(f"There is no split {split!r}: choose from {', '.join(SPLITS)}.")
    return cases_in(SHIPPED / split)


def cases_in(path: Path) -> list[Case]:
    """Read a scenario file, or all of those in a folder."""
    if path.is_dir():
        return [case for file in sorted(path.glob("*.toml")) for case in cases_in(file)]
    document = read_toml(path)
    groups = document.get("groups")
    if len(document) != 1 or not _are_tables(groups):
        raise OrbiError(f"{path} must hold [[groups]], and nothing above or beside them.")
    cases = []
    for place, group in enumerate(document["groups"], 1):
        if not _are_tables(written := group.pop("cases", None)):
            raise OrbiError(f'{path}: group {place} needs cases = [{{ user = "…" }}].')
        for number, own in enumerate(written, 1):
            cases.append(_case(group | own, f"{path}: group {place}, case {number}"))
    return cases


def chosen(cases: Sequence[Case], kinds: Collection[str], limit: int | None) -> list[Case]:
    """A sample is the same each time, and keeps the order, in which a brain's cache is of use."""
    if unknown := set(kinds) - {*KINDS, "decisions"}:
        raise OrbiError(f"There is no kind {min(unknown)!r}: choose from {', '.join(KINDS)}.")
    wanted = {*kinds, *DECISIONS * ("decisions" in kinds)} or set(KINDS)
    if not (cases := [case for case in cases if case.kind in wanted]):
        raise OrbiError("There are no such cases: check the files, and --only.")
    places = random.Random(0).sample(range(len(cases)), min(limit or len(cases), len(cases)))
    return [cases[place] for place in sorted(places)]


def _are_tables(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def _case(table: dict[str, Any], where: str) -> Case:
    for key in table.keys() - Case.model_fields.keys():
        meant = nearest(key, Case.model_fields)
        fix = f"did you mean {meant}?" if meant else f"use {', '.join(Case.model_fields)}."
        raise OrbiError(f"{where}: {key} is not a key of a case: {fix}")
    try:
        return Case.model_validate(table)
    except ValidationError as error:
        field, reason = first_problem(error)
        reason = reason.replace("a valid tuple", "a list, in square brackets")
        raise OrbiError(f"{where}: {field}: {reason}. See docs/evaluation.md.") from None
