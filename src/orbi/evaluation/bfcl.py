"""Reads the Berkeley Function Calling Leaderboard's files of single calls, as cases."""

import json
import re
from pathlib import Path
from typing import Any

from orbi.contracts.errors import OrbiError
from orbi.contracts.files import read_text
from orbi.contracts.tools import OWN_TOOLS
from orbi.evaluation.cases import Case, Function, OneOf, Span

_TYPES = {"dict": "object", "float": "number", "tuple": "array"}


def bfcl_cases(path: Path, answers: Path | None = None) -> list[Case]:
    """A question of the `irrelevance` set has no answer: its function must be left alone."""
    beside = (path.with_stem(f"{path.stem}-answers"), path.parent / "possible_answer" / path.name)
    answers = answers or next((file for file in beside if file.is_file()), None)
    try:
        truths = {row["id"]: row["ground_truth"] for row in _rows(answers)} if answers else {}
    except (ValueError, LookupError, TypeError):
        raise OrbiError(f"{answers} is not JSON Lines, each with id and ground_truth.") from None
    try:
        return [_case(row, truths.get(row["id"]), path) for row in _rows(path)]
    except (ValueError, LookupError, TypeError, AttributeError):
        raise OrbiError(f"{path} is not JSON Lines, each with id, question and function.") from None


def _rows(path: Path) -> list[Any]:
    return [json.loads(line) for line in read_text(path).split("\n") if line.strip()]


def _case(row: dict[str, Any], truth: list[Any] | None, path: Path) -> Case:
    if truth is None and "irrelevance" not in row["id"]:
        raise OrbiError(f"{path}: {row['id']} has no answer: give its file with --bfcl-answers.")
    if len(row["question"]) != 1 or len(truth or ()) > 1:
        raise OrbiError(f"{path}: {row['id']} has several turns or calls: use a set that has one.")
    functions = {
        f["name"]: Function(
            name=re.sub(r"\W", "_", f["name"]),
            description=f["description"],
            parameters=_schema(f["parameters"]),
        )
        for f in row["function"]
    }
    calls = []
    for name, arguments in truth[0].items() if truth else ():
        unwanted = {key: [""] for key in functions[name].parameters["properties"]}
        wanted = {key: OneOf(one_of=values) for key, values in (unwanted | arguments).items()}
        calls.append({functions[name].name: wanted})
    return Case(
        kind="bfcl",
        user=" ".join(message["content"] for message in row["question"][0]),
        typed=True,
        functions=tuple(functions.values()),
        calls=tuple(calls),
        may=() if truth else tuple(sorted(OWN_TOOLS - {"move"})),
        words=Span(),
    )


def _schema(written: dict[str, Any]) -> dict[str, Any]:
    """The files name types as Python does."""
    schema = dict(written)
    if (kind := schema.pop("type", "any")) != "any":
        schema["type"] = _TYPES.get(kind, kind)
    if "items" in schema:
        schema["items"] = _schema(schema["items"])
    if "properties" in schema:
        schema["properties"] = {name: _schema(one) for name, one in schema["properties"].items()}
    return schema
