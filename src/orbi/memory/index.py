"""The index: a SQLite mirror of the log. Nothing is in it that cannot be made again."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from orbi.contracts.files import open_private
from orbi.contracts.memory import Record
from orbi.memory.log import MemoryLog

LAYOUT = 1
TALK_GAP_SECONDS = 600
"""A longer silence starts another conversation."""
TAIL_BYTES = 256
_SCHEMA = f"""
BEGIN;
CREATE TABLE records(
    n INTEGER PRIMARY KEY AUTOINCREMENT, digest INTEGER UNIQUE, id TEXT, time REAL, vault TEXT,
    kind TEXT, speaker TEXT, confirms TEXT, place INTEGER, talk INTEGER, length INTEGER,
    asks INTEGER, done INTEGER DEFAULT 0, line BLOB);
CREATE INDEX by_id ON records(id);
CREATE INDEX by_time ON records(time);
CREATE INDEX by_place ON records(place) WHERE place IS NOT NULL;
CREATE INDEX by_kind ON records(kind) WHERE kind IS NOT NULL;
CREATE INDEX facts ON records(n) WHERE vault != 'episodic';
CREATE INDEX to_consolidate ON records(done, time) WHERE speaker = 'user';
CREATE TABLE links(parent TEXT, relation TEXT, n INTEGER);
CREATE INDEX by_parent ON links(parent);
CREATE TABLE speakers(name TEXT PRIMARY KEY);
CREATE VIRTUAL TABLE words USING fts5(text, tokenize='porter unicode61');
CREATE TABLE vectors(n INTEGER PRIMARY KEY, vector BLOB);
CREATE TABLE signs(n INTEGER PRIMARY KEY, bits BLOB);
CREATE TABLE progress(json TEXT);
INSERT INTO progress VALUES ('{{}}');
PRAGMA user_version = {LAYOUT};
COMMIT;
"""


def digest(line: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(line, digest_size=8).digest(), signed=True)


def listed(values: Iterable[Any]) -> str:
    """Return the parameter for an `IN (SELECT value FROM json_each(?))`."""
    return json.dumps(list(values))


AMONG = "IN (SELECT value FROM json_each(?))"


@dataclass
class _Progress:
    """The log as it was when it was last read."""

    stamp: list[int] = field(default_factory=lambda: [0, 0, 0])
    """Its inode, size and time of change."""
    tail: int = 0
    lines: int = 0
    damaged: list[int] = field(default_factory=list)
    erasures: int = 0
    scrubbed: bool = True


class Index:
    def __init__(self, log: MemoryLog) -> None:
        self.path = log.path.with_name("memory.index")
        self.openings = 0
        self._log = log
        self._db: sqlite3.Connection | None = None
        self._inode = 0
        self.progress = _Progress()

    @property
    def db(self) -> sqlite3.Connection:
        assert self._db, "catch_up opens it"
        return self._db

    def catch_up(self) -> None:
        """Bring the index level with the log, whoever changed either. Cheap when nobody did."""
        if (
            self._is_open()
            and self._read_progress().scrubbed
            and self.progress.stamp == self._stamp()
        ):
            return
        with self._log.lock:
            if not self._is_open():
                self._open()
            progress = self._read_progress()
            if progress.stamp != self._stamp():
                with self.writing():
                    self._read_log(progress)
            if not progress.scrubbed:
                self._scrub()

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._log.lock, self.db:
            self.db.execute("BEGIN IMMEDIATE")
            yield

    def discard(self) -> None:
        self.close()
        with self._log.lock:
            for suffix in ("", "-wal", "-shm"):
                Path(f"{self.path}{suffix}").unlink(missing_ok=True)

    def close(self) -> None:
        db, self._db = self._db, None
        if db:
            db.close()

    def _is_open(self) -> bool:
        return bool(self._db) and _stamp(self.path)[0] == self._inode

    def _open(self) -> None:
        self.close()
        if not self.path.exists():
            self.discard()
            open_private(self.path, "ab").close()  # SQLite's other files copy its permissions
        self._db = sqlite3.connect(self.path, 10, isolation_level=None, check_same_thread=False)
        self._inode, self.openings = _stamp(self.path)[0], self.openings + 1
        self.db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        [[layout]] = self.db.execute("PRAGMA user_version")
        if not layout:
            self.db.executescript(_SCHEMA)
        elif layout != LAYOUT:
            self.discard()
            self._open()

    def _stamp(self) -> list[int]:
        return _stamp(self._log.path)

    def _read_progress(self) -> _Progress:
        [[stored]] = self.db.execute("SELECT json FROM progress")
        self.progress = _Progress(**json.loads(stored))
        return self.progress

    def _write_progress(self) -> None:
        self.db.execute("UPDATE progress SET json = ?", [json.dumps(asdict(self.progress))])

    def _tail(self, size: int) -> bytes:
        if not size:
            return b""
        with self._log.path.open("rb") as file:
            return file.read(size - file.seek(max(0, size - TAIL_BYTES)))

    def _read_log(self, progress: _Progress) -> None:
        (inode, size, _), stamp = progress.stamp, self._stamp()
        tail = self._tail(size) if stamp[0] == inode and stamp[1] > size else b""
        known: set[int] = set()
        if not (tail.endswith(b"\n") and digest(tail) == progress.tail):  # not just appended to
            size, progress.lines, progress.damaged = 0, 0, []
            known = {value for (value,) in self.db.execute("SELECT digest FROM records")}
            self._drop(known - set(map(digest, self._log.lines())))
        fresh = self._parsed(self._log.lines(size), known)
        while batch := list(islice(fresh, 1000)):
            self._insert(batch)
        progress.stamp, progress.tail = stamp, digest(self._tail(stamp[1]))
        self._write_progress()

    def _parsed(self, lines: Iterable[bytes], known: set[int]) -> Iterator[tuple[Record, bytes]]:
        for line in lines:
            self.progress.lines += 1
            if line.strip() and not (known and digest(line) in known):
                if record := self._log.parse(line):
                    yield record, line
                else:
                    self.progress.damaged.append(self.progress.lines)

    def _insert(self, batch: list[tuple[Record, bytes]]) -> None:
        latest = "SELECT place, talk, time FROM records WHERE place > 0 ORDER BY place DESC LIMIT 1"
        place, talk, last_time = self.db.execute(latest).fetchone() or (0, 0, 0)
        for record, line in batch:
            time, text = record.time.timestamp(), record.text
            spoken = record.vault == "episodic" and record.kind in (None, "speech")
            if spoken:
                place, talk = place + 1, talk + (abs(time - last_time) > TALK_GAP_SECONDS)
                last_time = time
            row = digest(line), record.id, time, record.vault, record.kind, record.speaker
            where = (place, talk) if spoken else (None, None)
            added = self.db.execute(
                "INSERT OR IGNORE INTO records VALUES (NULL,?,?,?,?,?,?,?,?,?,?,?,0,?)",
                (*row, record.confirms, *where, len(text), text.endswith("?"), line),
            )
            if added.rowcount and added.lastrowid:
                self._link(added.lastrowid, record)
        names = {(record.speaker,) for record, _ in batch if record.speaker}
        self.db.executemany("INSERT OR IGNORE INTO speakers VALUES (?)", names)

    def _link(self, n: int, record: Record) -> None:
        links = [(parent, "source", n) for parent in record.sources]
        links += [(parent, "supersedes", n) for parent in record.supersedes or ()]
        links += [(record.confirms, "confirms", n)] if record.confirms else []
        if links:
            self.db.executemany("INSERT INTO links VALUES (?, ?, ?)", links)
        if not record.confirms:
            self.db.execute("INSERT INTO words(rowid, text) VALUES (?, ?)", (n, record.text))

    def _drop(self, digests: set[int]) -> None:
        if not digests:
            return
        rows = self.db.execute(f"SELECT n FROM records WHERE digest {AMONG}", [listed(digests)])
        numbers = listed(n for (n,) in rows)
        for table in ("records", "links", "vectors", "signs"):
            self.db.execute(f"DELETE FROM {table} WHERE n {AMONG}", [numbers])
        self.db.execute(f"DELETE FROM words WHERE rowid {AMONG}", [numbers])
        self.db.execute(
            "DELETE FROM speakers WHERE name NOT IN (SELECT ifnull(speaker, '') FROM records)"
        )
        self.progress.erasures += 1
        self.progress.scrubbed = False

    def _scrub(self) -> None:
        """Deleted text lingers in the word index, in free pages and in the write-ahead file."""
        self.db.executescript("INSERT INTO words(words) VALUES ('optimize'); VACUUM")
        [[busy, _, _]] = self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        if busy:
            raise sqlite3.OperationalError("another program holds its index open")
        self.progress.scrubbed = True
        self._write_progress()


def _stamp(path: Path) -> list[int]:
    try:
        file = path.stat()
    except FileNotFoundError:
        return [0, 0, 0]
    return [file.st_ino, file.st_size, file.st_mtime_ns]
