"""Word search over the records, derived from the log and held in memory."""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterable

from orbi.contracts.memory import Record

MOST_TERMS = 32
CANDIDATES = 50
PREFIX = 6
# fmt: off
_FUNCTION_WORDS = frozenset({
    "a", "about", "again", "all", "am", "an", "and", "any", "are", "as", "at", "be", "been", "but",
    "by", "can", "could", "d", "did", "do", "does", "don", "for", "from", "had", "has", "have",
    "he", "her", "here", "him", "his", "how", "i", "if", "in", "is", "it", "its", "just", "know",
    "ll", "m", "me", "my", "no", "not", "now", "of", "off", "on", "or", "our", "please", "re",
    "remember", "s", "she", "so", "some", "t", "tell", "that", "the", "their", "them", "there",
    "they", "this", "to", "told", "up", "us", "user", "ve", "was", "we", "were", "what", "when",
    "where", "which", "who", "why", "will", "with", "would", "you", "your",
})
# fmt: on


def words_of(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", text.lower()))


def _terms(text: str) -> list[str]:
    """Return the words that say what a text is about."""
    words = dict.fromkeys(words_of(text))
    return [word for word in words if word not in _FUNCTION_WORDS][:MOST_TERMS]


class WordIndex:
    def __init__(self) -> None:
        self._records: list[Record] = []
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        self._db.execute(
            "CREATE VIRTUAL TABLE words USING fts5(text, content='', tokenize='porter unicode61')"
        )

    def add(self, records: Iterable[Record]) -> None:
        first = len(self._records)
        self._records += records
        rows = ((n, record.text) for n, record in enumerate(self._records[first:], first))
        self._db.executemany("INSERT INTO words(rowid, text) VALUES (?, ?)", rows)

    def search(self, query: str) -> list[tuple[Record, float]]:
        """Return the best matches first, each with the share of the query's terms that it has."""
        # The stemmer misses pairs such as "allergy" and "allergic", so long words match by prefix.
        quoted = [f'"{t[:PREFIX]}"*' if len(t) > PREFIX else f'"{t}"' for t in _terms(query)]
        if not quoted:
            return []
        best = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY rank, rowid DESC LIMIT ?"
        rows = [row for (row,) in self._db.execute(best, (" OR ".join(quoted), CANDIDATES))]
        among = "SELECT rowid FROM words WHERE words MATCH ? AND rowid = ?"
        hits = Counter(
            row
            for row in rows
            for term in quoted
            if self._db.execute(among, (term, row)).fetchone()
        )
        return [(self._records[row], count / len(quoted)) for row, count in hits.most_common()]

    def close(self) -> None:
        self._db.close()
