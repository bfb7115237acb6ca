"""A forget that the model asks for: what it would erase, and whether the user has said yes."""

import re
from dataclasses import dataclass

from orbi.contracts.memory import ROBOT, Record
from orbi.memory.periods import period_in
from orbi.memory.relevance import (
    NEARLY_AS_CLOSE,
    RELEVANT_LIKENESS,
    closeness,
    distinct,
    names_only_a_time,
)
from orbi.memory.store import MemoryStore
from orbi.memory.words import content_words, only_asks, share_found

MOST_MATCHES = 200
MOST_NAMED = 3
# Erasing cannot be undone, so this limit, like those on the wheels, lies below the model.
_YES = re.compile(
    r"(?:\W*+\b(?:yes|yeah|yep|yup|sure|ok|okay|right|correct|please|do|it|that|them|all|go|ahead|"
    r"erase|delete|thanks|thank you|I|am|I'm|ja|oui|s[iíì]|sim|tak|да)\b)+[^\w?]*",
    re.IGNORECASE,
)
_AGREEING = re.compile(r"\b(?:ye|yup|sure|ok|do it|please do|go ahead|ja|oui|s[iíì]|tak|да)", re.I)


def says_yes(words: str) -> bool:
    """Only a plain yes counts, with nothing else in it."""
    words = re.sub(r"(?i)(?<=\W)forget\b", "erase", words)  # "Forget it" alone means no
    return bool(_YES.fullmatch(words) and _AGREEING.search(words))


@dataclass
class Proposal:
    records: list[Record]
    was_put: bool = False
    """Whether the robot has asked the user a question since."""


def matching(store: MemoryStore, what: str) -> list[Record]:
    """Return all that goes if a topic, a period or everything is forgotten."""
    period = period_in(what, store.now())
    everything = content_words(what) == ["everything"]
    if everything or (period and names_only_a_time(period)):
        span = (period.start, period.end) if period else (-1e18, 1e18)
        with store.reading() as records:
            ids = [record.id for record in records.where("time >= ? AND time < ?", *span)]
        return store.going_with(ids, sources_too=False)
    hits = store.search(what, MOST_MATCHES)
    found = [(closeness(what, hit, period), hit.entry.record) for hit in hits]
    if period:
        found = [(c, r) for c, r in found if period.start <= r.time.timestamp() < period.end]
    topic = period.rest if period else what
    # The request itself is always the closest match, so it must not set the standard.
    others = (c for c, r in found if not re.search(r"(?i)\b(forget|erase|delete)", r.text))
    least = max(RELEVANT_LIKENESS, max(others, default=0) - NEARLY_AS_CLOSE)
    wanted = [r.id for c, r in found if c >= least or share_found(topic, r.text) == 1]
    return store.going_with(wanted)


def summary(records: list[Record]) -> str:
    """Name what was told. What was made from it, and the replies to it, go without saying."""
    told = (r for r in records if not (r.sources or r.speaker == ROBOT or only_asks(r.text)))
    named = distinct(told) or distinct(records)
    more = f" and {len(named) - MOST_NAMED} more" * (len(named) > MOST_NAMED)
    return ", ".join(f'"{record.text[:120]}"' for record in named[:MOST_NAMED]) + more
