"""Reads JSON Lines into the memory: all of a file, or none of it."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError, model_validator

from orbi.contracts.errors import OrbiError, first_problem
from orbi.contracts.files import nearest, read_text
from orbi.contracts.memory import MOST_TEXT_CHARACTERS, Record
from orbi.memory.store import MemoryStore

MOST_FILE_BYTES = 1_000_000_000
AT_ONCE = 2_000
"""The log is locked for each batch, and a running robot may be waiting for it."""
MOST_PROBLEMS = 5


class _Line(Record, frozen=True, coerce_numbers_to_str=True):
    v: Literal[1] = 1
    id: str = ""
    time: datetime = datetime.min
    text: str = Field(pattern=r"\S", max_length=MOST_TEXT_CHARACTERS)
    sources: tuple[str, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _as_people_write_it(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        given = {k.strip().lower(): v for k, v in fields.items() if v is not None and v != ""}
        for key in given.keys() - {*cls.model_fields, "superseded_by"}:
            if (meant := nearest(key, ("text", "time", "vault", "speaker"))) and meant not in given:
                raise ValueError(f"it has {key!r}: did you mean {meant!r}")
        vault = given.get("vault") or ("episodic" if {"speaker", "time"} & {*given} else "semantic")
        time = given.get("time")
        if time is not None and not (isinstance(time, str) and "-" in time[4:5]):
            raise ValueError(f"its time {time!r} is not ISO 8601, such as 2027-01-31T18:30")
        return given | {"vault": str(vault).strip().lower()}


def _records(path: Path, text: str, now: datetime) -> Iterator[tuple[int, Record]]:
    """A line with no id gets one made from its content, so that it is known a second time."""
    problems: list[str] = []
    seen: Counter[bytes] = Counter()
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            record = _Line.model_validate_json(line.removeprefix("\ufeff"))
            time = now if record.time == datetime.min else record.time
            changes: dict[str, Any] = {"time": time if time.tzinfo else time.astimezone()}
        except ValidationError as error:
            field, reason = first_problem(error)
            problems.append(f"line {number}: {f'{field}: ' if field else ''}{reason}")
        except (ValueError, OverflowError, OSError):
            problems.append(f"line {number}: its time is out of range")
        else:
            if not record.id:
                content = hashlib.sha256(record.as_line().encode()).digest()[:12]
                seen[content] += 1
                changes["id"] = hashlib.sha256(b"%d" % seen[content] + content).hexdigest()[:16]
            yield number, record.model_copy(update=changes)
        if len(problems) == MOST_PROBLEMS:
            break
    if problems:
        raise OrbiError(
            f"Nothing was imported from {path}: {'; '.join(problems)}. "
            'Each line is one JSON object, such as {"text": "The gate sticks."}.'
        )


def import_file(
    store: MemoryStore, path: Path, progress: Callable[[float], None]
) -> tuple[int, int]:
    """Return how many records were new, and how many were there already."""
    if path.is_file() and path.stat().st_size > MOST_FILE_BYTES:
        raise OrbiError(f"{path} is over {MOST_FILE_BYTES // 10**9} GB: split it.")
    text, now = read_text(path), store.now().replace(microsecond=0)

    def batches() -> Iterator[list[tuple[int, Record]]]:
        numbered = _records(path, text, now)
        while batch := list(islice(numbered, AT_ONCE)):
            yield batch

    def known(batch: list[tuple[int, Record]]) -> dict[str, Record]:
        with store.reading() as records:
            return {r.id: r for r in records.named([record.id for _, record in batch])}

    texts: dict[str, int] = {}
    total = 0
    for batch in batches():
        texts |= {identity: hash(record.text) for identity, record in known(batch).items()}
        total += len(batch)
        for number, record in batch:
            if texts.setdefault(record.id, hash(record.text)) != hash(record.text):
                raise OrbiError(
                    f"Nothing was imported from {path}: line {number}: another memory has the id "
                    f"{record.id!r}. Give it another, or none."
                )
    added = done = 0
    for batch in batches():
        there = known(batch)
        fresh = list({r.id: r for _, r in batch if r.id not in there}.values())
        if fresh:
            store.append(fresh)
        while store.embed():
            pass
        added, done = added + len(fresh), done + len(batch)
        progress(done / total)
    return added, total - added
