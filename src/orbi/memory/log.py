"""`memory.jsonl`: one record a line, only ever appended to."""

import codecs
import json
import os
import uuid
from collections.abc import Callable, Iterable
from datetime import datetime
from pathlib import Path

from filelock import FileLock
from pydantic import ValidationError

from orbi.contracts.errors import OrbiError
from orbi.contracts.memory import Record, Vault
from orbi.memory.foreign import entries

FORMAT_VERSION = 1
_OWN_FIELDS = {"v", "id", "vault", "sources"}


def new_record(
    text: str,
    vault: Vault,
    time: datetime,
    speaker: str | None = None,
    sources: tuple[str, ...] = (),
) -> Record:
    identity = uuid.uuid4().hex[:16]
    return Record(
        v=1, id=identity, time=time, vault=vault, text=text, speaker=speaker, sources=sources
    )


class MemoryLog:
    def __init__(self, path: Path, report: Callable[[str], None]) -> None:
        self.path = path
        self._report = report
        self._lock = FileLock(path.with_name(f".{path.name}.lock"))

    def read(self, now: datetime) -> list[Record]:
        """Return every record. Another program's log is set aside whole, and its text imported."""
        self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with self._lock:
            data = self.path.read_bytes() if self.path.exists() else b""
            numbered = enumerate(data.removeprefix(codecs.BOM_UTF8).splitlines(), 1)
            lines = [(number, line) for number, line in numbered if line.strip()]
            records, damaged, ours = [], [], not lines
            for number, line in lines:
                try:
                    records.append(Record.model_validate_json(line))
                except ValidationError:
                    damaged.append(str(number))
                    ours = self._is_ours(line) or ours
            if not (records or ours):
                return self._adopt(data, now)
        if damaged:
            shown = ", ".join(damaged[:10]) + ", ..." * (len(damaged) > 10)
            self._report(f"Skipped damaged line {shown} of {self.path}; the rest is intact.")
        return records

    def append(self, record: Record) -> None:
        """Add a record, and return once it is on disk."""
        with self._lock:
            self._write(self.path, [record])

    def _is_ours(self, line: bytes) -> bool:
        """Tell a damaged line of ours from a foreign one, and refuse a later format."""
        try:
            fields = json.loads(line)
        except ValueError:
            return line.startswith(b'{"v":1,"id":"')
        if not (isinstance(fields, dict) and fields.keys() >= _OWN_FIELDS):
            return False
        if isinstance(fields["v"], int) and fields["v"] > FORMAT_VERSION:
            raise OrbiError(f"{self.path} was written by a newer Orbi: upgrade Orbi to use it.")
        return True

    def _adopt(self, data: bytes, now: datetime) -> list[Record]:
        """Whenever this is killed, the path holds either the old log or the whole new one."""
        records = [new_record(text, "semantic", time or now) for text, time in entries(data)]
        aside = self.path.with_name(f"memory.foreign-{uuid.uuid4().hex[:8]}.jsonl")
        fresh = self.path.with_name(f".{self.path.name}.new")
        fresh.unlink(missing_ok=True)
        self._write(aside, [], data)
        self._write(fresh, records)
        fresh.replace(self.path)
        self._sync_folder()
        self._report(
            f"{self.path} was another program's. It is kept whole as {aside.name}, "
            f"and {len(records)} entries were imported from it."
        )
        return records

    def _write(self, path: Path, records: Iterable[Record], data: bytes = b"") -> None:
        data += b"".join(r.model_dump_json(exclude_none=True).encode() + b"\n" for r in records)
        with open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            size = file.seek(0, os.SEEK_END)
            if size:
                file.seek(size - 1)
                if file.read(1) != b"\n":  # a torn last line must not swallow this one
                    data = b"\n" + data
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if not size:
            self._sync_folder()

    def _sync_folder(self) -> None:
        if os.name == "posix":
            folder = os.open(self.path.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
