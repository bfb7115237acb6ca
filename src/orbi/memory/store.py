"""The log and its index, joined."""

import re
from collections.abc import Callable, Collection, Iterable
from datetime import datetime
from pathlib import Path

from orbi.contracts.errors import OrbiError
from orbi.contracts.memory import ROBOT, Record, Vault
from orbi.memory.index import WordIndex, words_of
from orbi.memory.log import MemoryLog, new_record

_QUESTION = re.compile(r"[^.!,;:]*\?")
RELEVANT_SHARE = 0.5
MOST_RELEVANT = 2
"""Every word of a note is read before the reply can start, so few are offered unasked."""


class MemoryStore:
    def __init__(
        self, path: Path, now: Callable[[], datetime], report: Callable[[str], None]
    ) -> None:
        self.path = path
        self._log = MemoryLog(path, report)
        self._now = now
        try:
            records = self._log.read(now())
        except OSError as error:
            raise self._unusable(error) from error
        self._index = WordIndex()
        self._obeyed: set[str] = set()
        self._learn(records)

    def add(
        self, text: str, vault: Vault, speaker: str | None = None, sources: tuple[str, ...] = ()
    ) -> Record:
        record = new_record(text, vault, self._now().replace(microsecond=0), speaker, sources)
        try:
            self._log.append(record)
        except OSError as error:
            raise self._unusable(error) from error
        self._learn([record])
        return record

    def search(self, query: str, limit: int) -> list[Record]:
        return _distinct(record for record, _ in self._index.search(query))[:limit]

    def relevant(self, words: str, known: Collection[str]) -> list[Record]:
        found = _distinct(
            record
            for record, share in self._index.search(words)
            if share >= RELEVANT_SHARE
            and record.id not in self._obeyed
            and words_of(record.text) != words_of(words)
        )[:MOST_RELEVANT]
        return sorted((r for r in found if r.id not in known), key=lambda record: record.time)

    def close(self) -> None:
        self._index.close()

    def _learn(self, records: list[Record]) -> None:
        # An old command, recalled unasked, could move the robot again.
        self._obeyed.update(source for r in records if r.speaker == ROBOT for source in r.sources)
        # A bare question is the best match for itself, and no answer.
        self._index.add(
            r for r in records if r.speaker != ROBOT and not _QUESTION.fullmatch(r.text)
        )

    def _unusable(self, error: OSError) -> OrbiError:
        return OrbiError(
            f"Could not use {self.path} ({error.strerror}): "
            "check the disk and the file's permissions, or set ORBI_HOME to another folder."
        )


def _distinct(records: Iterable[Record]) -> list[Record]:
    """Keep the first of the records that say the same thing."""
    kept: dict[tuple[str, ...], Record] = {}
    for record in records:
        kept.setdefault(words_of(record.text), record)
    return list(kept.values())
