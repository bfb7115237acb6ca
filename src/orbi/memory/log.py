"""`memory.jsonl`: one record a line, appended to, and rewritten only to forget."""

import codecs
import json
import os
import uuid
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic import ValidationError

from orbi.contracts.errors import OrbiError
from orbi.contracts.files import open_private, replace_privately, sync_folder
from orbi.contracts.memory import Record, Vault
from orbi.memory.foreign import entries

FORMAT_VERSION = 1
_OWN_FIELDS = {"v", "id", "vault", "sources"}


def new_record(text: str, vault: Vault, time: datetime, **fields: Any) -> Record:
    fields = {"id": uuid.uuid4().hex[:16], "sources": ()} | fields
    return Record(v=1, time=time, vault=vault, text=text, **fields)


def _encoded(records: Iterable[Record]) -> Iterator[bytes]:
    return (record.as_line().encode() + b"\n" for record in records)


class MemoryLog:
    """Hold `lock` around every call. Another process may be using the same file."""

    def __init__(self, path: Path, report: Callable[[str], None]) -> None:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        self.path = path
        self.lock = FileLock(path.with_name(f".{path.name}.lock"), mode=0o600, poll_interval=0.005)
        self._report = report

    def lines(self, offset: int = 0) -> Iterator[bytes]:
        """Yield each line from that byte on, without its ending. Blank ones count too."""
        if self.path.exists():
            with self.path.open("rb") as file:
                file.seek(offset)
                for piece in file:
                    yield from (line.removeprefix(codecs.BOM_UTF8) for line in piece.splitlines())

    def parse(self, line: bytes) -> Record | None:
        """Return None for a damaged line, and refuse one of a later format."""
        try:
            return Record.model_validate_json(line)
        except ValidationError:
            self._is_ours(line)
            return None

    def append(self, records: Iterable[Record]) -> None:
        """Return once they are on disk."""
        data = b"".join(_encoded(records))
        with open_private(self.path, "a+b") as file:
            size = file.seek(0, os.SEEK_END)
            if size:
                file.seek(size - 1)
                if file.read(1) != b"\n":  # a torn last line must not swallow the next
                    data = b"\n" + data
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if not size:
            sync_folder(self.path.parent)

    def keep_only(self, wanted: Callable[[bytes], bool]) -> None:
        """Whenever this is killed, the path holds either the old log or the whole new one."""
        replace_privately(self.path, (line + b"\n" for line in self.lines() if wanted(line)))

    def adopt_if_foreign(self, now: datetime) -> None:
        """Set another program's log aside whole, and start ours with its text."""
        if not any(map(bytes.strip, self.lines())) or any(map(self._is_ours, self.lines())):
            return
        data = self.path.read_bytes()
        records = [new_record(text, "semantic", time or now) for text, time in entries(data)]
        aside = self.path.with_name(f"memory.foreign-{uuid.uuid4().hex[:8]}.jsonl")
        replace_privately(aside, [data])
        replace_privately(self.path, _encoded(records))
        self._report(
            f"{self.path} was another program's. It is kept whole as {aside.name}, which "
            f"forgetting does not touch, and {len(records)} entries were imported from it."
        )

    def _is_ours(self, line: bytes) -> bool:
        """Tell a line of ours, damaged or not, from a foreign one, and refuse a later format."""
        try:
            fields = json.loads(line)
        except (ValueError, RecursionError):
            return line.startswith(b'{"v":1,"id":"')
        if not (isinstance(fields, dict) and fields.keys() >= _OWN_FIELDS):
            return False
        if isinstance(fields["v"], int) and fields["v"] > FORMAT_VERSION:
            raise OrbiError(f"{self.path} was written by a newer Orbi: upgrade Orbi to use it.")
        return True
