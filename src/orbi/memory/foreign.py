"""Finds the text in another program's memory log, whose form is unknown."""

import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

from pydantic import TypeAdapter, ValidationError

_TIME_KEYS = ("time", "timestamp", "ts", "t", "date", "datetime", "created", "created_at")
_LABEL_KEYS = ("id", "uuid", "type", "kind")


def entries(data: bytes) -> Iterator[tuple[str, datetime | None]]:
    """Yield each line's text, and its time if it gives one."""
    for line in data.decode("utf-8-sig", "replace").split("\n"):
        value: Any = line
        with suppress(ValueError):
            value = json.loads(line)
        time = _take_time(value) if isinstance(value, dict) else None
        if text := " ".join("; ".join(_texts(value)).split()):
            yield text.encode(errors="replace").decode(), time


def _take_time(fields: dict[str, Any]) -> datetime | None:
    for key in _TIME_KEYS:
        with suppress(KeyError, ValidationError):
            time = TypeAdapter(datetime).validate_python(fields[key]).astimezone()
            del fields[key]
            return time
    return None


def _texts(value: Any) -> list[str]:
    """Keep the names of fields only where there are several to tell apart."""
    if isinstance(value, dict):
        fields = {k: ", ".join(_texts(v)) for k, v in value.items() if k not in _LABEL_KEYS}
        fields = {key: text for key, text in fields.items() if text}
        return [text if len(fields) == 1 else f"{key}: {text}" for key, text in fields.items()]
    if isinstance(value, list):
        return [text for item in value for text in _texts(item)]
    return [] if value is None else [str(value)]
