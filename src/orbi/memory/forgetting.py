"""Works out everything that has to go when something is forgotten."""

from collections.abc import Collection, Iterable

from orbi.contracts.memory import ROBOT, Record
from orbi.memory.index import AMONG, listed
from orbi.memory.records import Records
from orbi.memory.words import LIGHT_WORDS, content_words, only_asks

MOST_ECHO_TURNS = 400
"""More than any live history holds."""


def going_with(records: Records, chosen: list[Record], sources_too: bool) -> list[Record]:
    """Return these and whatever was made from them; with `sources_too`, a fact's origins as well.

    A fact that was superseded by one that goes becomes current again, as if it had never been.
    """
    if sources_too:
        facts = [record for record in chosen if record.vault != "episodic"]
        facts += records.named([fact.confirms for fact in facts if fact.confirms])
        facts += records.linked_to([fact.id for fact in facts], "confirms")
        chosen = [*chosen, *facts, *records.named([s for fact in facts for s in fact.sources])]
    going = _and_made_from(records, chosen)
    told = (r for r in chosen if not (r.speaker == ROBOT or r.kind or only_asks(r.text)))
    words = {word for record in told for word in content_words(record.text)} - LIGHT_WORDS
    going |= _and_made_from(records, _echoes(records, going, words))
    return sorted(going.values(), key=lambda record: record.time.timestamp())


def _and_made_from(records: Records, fresh: Iterable[Record]) -> dict[str, Record]:
    going: dict[str, Record] = {}
    while fresh := [record for record in fresh if record.id not in going]:
        going |= {record.id: record for record in fresh}
        fresh = records.linked_to([record.id for record in fresh], "source", "confirms")
    return going


def _echoes(records: Records, ids: Collection[str], words: set[str]) -> list[Record]:
    """Later in the same conversation, a reply or a question may have used the same words."""
    starts = f"SELECT min(place) AS start, talk AS its FROM records WHERE id {AMONG} GROUP BY talk"
    later = f"""n IN (SELECT n FROM ({starts}) CROSS JOIN records
        WHERE place > start AND place <= start + {MOST_ECHO_TURNS} AND talk = its
        AND (asks OR speaker = '{ROBOT}'))"""
    return [
        record
        for record in list(records.where(later, listed(ids)))
        if (record.kind == "speech" or only_asks(record.text))
        and words.intersection(content_words(record.text))
        and all(made.vault == "episodic" for made in records.linked_to([record.id], "source"))
    ]
