"""Reads records, and what links them, from the index."""

from collections.abc import Collection, Iterator
from typing import Any

from orbi.contracts.memory import Entry, Record
from orbi.memory.index import AMONG, Index, listed

HEARD_ONCE = 0.6
DOUBT_LEFT = 0.4
"""The share of the doubt in a fact that each confirmation leaves."""
CURRENT = "NOT EXISTS (SELECT 1 FROM links WHERE parent = id AND relation = 'supersedes')"
LIVE = f"confirms IS NULL AND {CURRENT}"


def lineage(*facts: Record) -> tuple[str, ...]:
    """Return what a successor supersedes. It lists them all, as one between may be forgotten."""
    return tuple(dict.fromkeys(i for fact in facts for i in (fact.id, *(fact.supersedes or ()))))


class Records:
    def __init__(self, index: Index) -> None:
        self._index = index

    def where(self, condition: str, *parameters: Any) -> Iterator[Record]:
        """`condition` is our own SQL. Anyone's text goes in as a parameter."""
        rows = self._index.db.execute(f"SELECT line FROM records WHERE {condition}", parameters)
        return (Record.model_validate_json(line) for (line,) in rows)

    def first(self, condition: str, *parameters: Any) -> Record | None:
        return next(iter(list(self.where(f"{condition} LIMIT 1", *parameters))), None)

    def named(self, ids: Collection[str]) -> list[Record]:
        return list(self.where(f"id {AMONG} ORDER BY n", listed(ids)))

    def linked_to(self, ids: Collection[str], *relations: str) -> list[Record]:
        links = f"SELECT n FROM links WHERE parent {AMONG} AND relation {AMONG}"
        return list(self.where(f"n IN ({links}) ORDER BY n", listed(ids), listed(relations)))

    def entry(self, record: Record) -> Entry:
        if record.vault == "episodic":
            return Entry(record)
        later = self.linked_to([record.id], "confirms", "supersedes")
        doubt = 1 - (HEARD_ONCE if record.confidence is None else record.confidence)
        for confirmation in (r for r in later if r.confirms == record.id):
            doubt = min(doubt * DOUBT_LEFT, 1 - (confirmation.confidence or 0))
        successor = next((r.id for r in later if record.id in (r.supersedes or ())), None)
        return Entry(record, None if record.kind else round(1 - doubt, 2), successor)

    def current(self, record: Record) -> Entry:
        """Follow a fact, or a confirmation of one, to whatever stands in its place now."""
        entry, seen = self.entry(record), {record.id}
        while (later := entry.record.confirms or entry.superseded_by) and later not in seen:
            seen.add(later)
            entry = next(map(self.entry, self.named([later])), entry)
        return entry
