"""Works out everything that has to go when something is forgotten."""

from collections.abc import Collection, Iterable

from orbi.contracts.memory import ROBOT, Record
from orbi.memory.index import AMONG, listed
from orbi.memory.records import Records
from orbi.memory.words import only_asks, stems

MOST_ECHO_TURNS = 400
"""More than any live history holds."""


def going_with(records: Records, chosen: Iterable[Record], sources_too: bool) -> list[Record]:
    """Return these and whatever was made from them; with `sources_too`, a fact's origins as well.

    A fact that was superseded by one that goes becomes current again, as if it had never been.
    """
    going: dict[str, Record] = {}
    fresh = list(chosen)
    while fresh := [record for record in fresh if record.id not in going]:
        going |= {record.id: record for record in fresh}
        facts = [record for record in fresh if record.vault != "episodic" and sources_too]
        origins = [parent for f in facts for parent in (*f.sources, f.confirms) if parent]
        fresh = [
            *records.linked_to([record.id for record in fresh], "source", "confirms"),
            *records.named(origins),
        ]
        if all(record.id in going for record in fresh):
            fresh = _echoes(records, going.values())
    return sorted(going.values(), key=lambda record: record.time.timestamp())


def _echoes(records: Records, going: Collection[Record]) -> list[Record]:
    """Later in the same conversation, a reply or a question may have used the same words."""
    told = [record for record in going if record.speaker != ROBOT and not only_asks(record.text)]
    words = {word for record in told for word in stems(record.text)}
    starts = f"SELECT min(place) AS start, talk AS its FROM records WHERE id {AMONG} GROUP BY talk"
    later = f"""n IN (SELECT n FROM ({starts}) CROSS JOIN records
        WHERE place > start AND place <= start + {MOST_ECHO_TURNS} AND talk = its
        AND (asks OR speaker = '{ROBOT}'))"""
    return [
        record
        for record in records.where(later, listed(record.id for record in going))
        if (record.kind == "speech" or only_asks(record.text)) and words & stems(record.text)
    ]
