"""Chooses the few memories worth a model's time, and words them for it."""

from collections.abc import Iterable
from datetime import datetime

from orbi.contracts.memory import ROBOT, USER, Entry, Record
from orbi.memory.periods import Period, period_in
from orbi.memory.records import Records
from orbi.memory.search import Hit
from orbi.memory.store import MemoryStore
from orbi.memory.words import (
    LIGHT_WORDS,
    asks_about_self,
    content_words,
    only_asks,
    share_found,
    words_of,
)

LOOKED_THROUGH = 15
RELEVANT_LIKENESS = 0.5
SOUGHT_LIKENESS = 0.32
"""Enough when someone is asking about their own life."""
RELEVANT_SHARE = 0.5
SHARED_WORDS_WORTH = 0.2
IN_PERIOD_WORTH = 0.15
NEARLY_AS_CLOSE = 0.12
LEAST_CONFIDENCE = 0.4
MOST_TOLD_CHARACTERS = 300
_ABOUT_TALK = {"talk", "talked", "talking", "discuss", "discussed", "chat", "happen", "happened"}
_ABOUT_TALK |= {"conversation", "everything", "anything", "things", "remind"}


def names_only_a_time(period: Period) -> bool:
    return not set(content_words(period.rest)) - _ABOUT_TALK


def closeness(words: str, hit: Hit, period: Period | None) -> float:
    """Return how clearly a hit bears on the words: from `RELEVANT_LIKENESS` up, it does."""
    record = hit.entry.record
    in_period = bool(period and period.holds(record.time.timestamp()))
    if period and names_only_a_time(period):
        return float(in_period)
    share = share_found(period.rest if period else words, record.text)
    if hit.likeness is None:
        return RELEVANT_LIKENESS * share / RELEVANT_SHARE * (share >= RELEVANT_SHARE)
    if not share and LIGHT_WORDS.intersection(words_of(words), words_of(record.text)):
        return hit.likeness - SHARED_WORDS_WORTH  # "my pet's name" is very like "my name is"
    return hit.likeness + SHARED_WORDS_WORTH * share + IN_PERIOD_WORTH * in_period


def bearing_on(store: MemoryStore, words: str, asked_for: bool) -> list[Record]:
    """Return what is current and clearly relevant, best first, each thing once."""
    period = period_in(words, store.now())
    hits = [
        (closeness(words, hit, period), hit.entry)
        for hit in store.search(words, LOOKED_THROUGH)
        # A summary is not kept current, so it only answers for its own time.
        if _informs(hit.entry.record, words) and (period or not _is_summary(hit.entry.record))
    ]
    hits.sort(key=lambda hit: -hit[0])
    floor = SOUGHT_LIKENESS if asked_for or asks_about_self(words) else RELEVANT_LIKENESS
    with store.reading() as records:
        hits = [(close, entry) for close, entry in hits if not was_obeyed(records, entry.record)]
        least = max([floor, *(close - NEARLY_AS_CLOSE for close, _ in hits)])
        entries = [entry for close, entry in hits if close >= least]
        if not (period and period.end <= store.now().timestamp()):  # that asks what was so then
            entries = [current for entry in entries for current in _now(records, entry)]
    found = distinct(entry.record for entry in entries if asked_for or _is_sure(entry))
    return [r for r in found if not any(other.id in r.sources for other in found if not r.kind)]


def _is_sure(entry: Entry) -> bool:
    return entry.confidence is None or entry.confidence >= LEAST_CONFIDENCE


def _is_summary(record: Record) -> bool:
    return record.kind in ("conversation", "day")


def _informs(record: Record, words: str) -> bool:
    """The robot's own words are no evidence: it may have made them up."""
    own = record.speaker == ROBOT or record.kind in ("question", "asked")
    return not (own or only_asks(record.text) or words_of(record.text) == words_of(words))


def was_obeyed(records: Records, record: Record) -> bool:
    """An old command, brought back, could move the robot again."""
    return any(r.speaker == ROBOT and not r.kind for r in records.linked_to([record.id], "source"))


def _now(records: Records, entry: Entry) -> list[Entry]:
    """Return what stands today in the place of a fact, or of the words that it came from."""
    if entry.record.vault != "episodic":
        return [records.current(entry.record)]
    made = records.linked_to([entry.record.id], "source")
    facts = [record for record in made if record.vault != "episodic" and not record.kind]
    facts = [fact for fact in facts if _is_sure(records.entry(fact))]
    current = [records.current(fact) for fact in facts]
    unchanged = {e.record.id for e in current} == {fact.confirms or fact.id for fact in facts}
    kept_all = share_found(entry.record.text, " ".join(fact.text for fact in facts)) == 1
    return [entry] if unchanged and not kept_all else current


def distinct(records: Iterable[Record]) -> list[Record]:
    """Keep the first of the records that say the same thing."""
    kept: dict[tuple[str, ...], Record] = {}
    for record in records:
        kept.setdefault(words_of(record.text), record)
    return list(kept.values())


def as_told(record: Record, dated_from: datetime | None = None) -> str:
    """Word it for a model, to which a bare "my dog" would mean its own."""
    text = record.text[:MOST_TOLD_CHARACTERS]
    if record.speaker:
        who = "The user" if record.speaker == USER else record.speaker
        text = f'{who} said{f" ({record.manner})" if record.manner else ""}: "{text}"'
    if dated_from is None:
        return text
    time = record.time.astimezone(dated_from.tzinfo)
    days = (dated_from.date() - time.date()).days
    day = {0: "Today", 1: "Yesterday"}.get(days, f"On {time:%B} {time.day}, {time.year}")
    return f"{day}: {text}"
