"""Chooses the few memories worth a model's time, and words them for it."""

from collections.abc import Iterable
from datetime import datetime

from orbi.contracts.memory import ROBOT, USER, Entry, Record
from orbi.memory.periods import Period, period_in
from orbi.memory.records import Records
from orbi.memory.search import Hit
from orbi.memory.store import MemoryStore
from orbi.memory.words import content_words, only_asks, share_found, words_of

LOOKED_THROUGH = 10
RELEVANT_LIKENESS = 0.42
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
    in_period = bool(period and period.start <= record.time.timestamp() < period.end)
    if period and names_only_a_time(period):
        return float(in_period)
    share = share_found(period.rest if period else words, record.text)
    if hit.likeness is None:
        return RELEVANT_LIKENESS * share / RELEVANT_SHARE
    return hit.likeness + SHARED_WORDS_WORTH * share + IN_PERIOD_WORTH * in_period


def bearing_on(store: MemoryStore, words: str, asked_for: bool) -> list[Record]:
    """Return what is current and clearly relevant, best first, each thing once."""
    period = period_in(words, store.now())
    hits = [
        (closeness(words, hit, period), hit.entry)
        for hit in store.search(words, LOOKED_THROUGH)
        if _informs(hit.entry.record, words)
    ]
    with store.reading() as records:
        hits = [(close, entry) for close, entry in hits if not _was_obeyed(records, entry.record)]
        least = max([RELEVANT_LIKENESS, *(close - NEARLY_AS_CLOSE for close, _ in hits)])
        close_ones = (entry for close, entry in hits if close >= least)
        # A question about a past time wants what was so then.
        entries = close_ones if period else (e for c in close_ones for e in _now(records, c))
        sure = (e for e in entries if asked_for or (e.confidence or 1) >= LEAST_CONFIDENCE)
        return distinct(entry.record for entry in sure)


def _informs(record: Record, words: str) -> bool:
    """The robot's own words are no evidence: it may have made them up."""
    own = record.speaker == ROBOT or record.kind in ("question", "asked")
    return not (own or only_asks(record.text) or words_of(record.text) == words_of(words))


def _was_obeyed(records: Records, record: Record) -> bool:
    """An old command, brought back, could move the robot again."""
    return any(r.speaker == ROBOT and not r.kind for r in records.linked_to([record.id], "source"))


def _now(records: Records, entry: Entry) -> list[Entry]:
    """Return what stands today in the place of a fact, or of the words that it came from."""
    if entry.record.vault != "episodic":
        return [records.current(entry.record)]
    made = records.linked_to([entry.record.id], "source")
    facts = [record for record in made if record.vault != "episodic" and not record.kind]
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
