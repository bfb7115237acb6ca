"""Gathers candidates by words, by meaning and by time, and has them ranked."""

import heapq
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime

from orbi.contracts.memory import ROBOT, USER, Entry, Record, Vault
from orbi.memory import ranking
from orbi.memory.index import AMONG, Index, listed
from orbi.memory.periods import Period, period_in
from orbi.memory.records import Records
from orbi.memory.vectors import VectorIndex
from orbi.memory.words import MOST_TERMS, content_words, words_of

MOST_QUERY_CHARACTERS = 1_000
MOST_SCORED_ROWS = 3_000
"""BM25 is worked out for each row that matches, so the commonest words give way past this."""
SEEDS = 50
MOST_IN_PERIOD = 300
PREFIX = 6
LATEST_UNEMBEDDED = 16
"""A longer backlog is left for idle time, and is found by its words meanwhile."""


@dataclass(frozen=True)
class Hit:
    entry: Entry
    likeness: float | None
    """The cosine, where recall goes by meaning."""


def _best(scores: Mapping[int, float], count: int) -> list[int]:
    """Of equals, the newest."""
    return heapq.nlargest(count, scores, key=lambda n: (scores[n], n))


class Search:
    def __init__(self, index: Index, vectors: VectorIndex | None) -> None:
        self._index = index
        self._records = Records(index)
        self._vectors = vectors

    def hits(
        self, query: str, limit: int, now: datetime, vaults: Collection[Vault] | None = None
    ) -> list[Hit]:
        query = query[:MOST_QUERY_CHARACTERS]
        if not words_of(query):
            return []
        period, speakers = period_in(query, now), self._speakers_in(query)
        names = set(words_of(" ".join(speakers)))
        terms = content_words(period.rest if period else query)
        words = self._by_words([term for term in terms if term not in names] or terms)
        likeness, vector = {}, None
        found = {*_best(words, SEEDS + limit), *self._in_period(period)}
        if self._vectors:
            self._vectors.embed(LATEST_UNEMBEDDED)
            [vector] = self._vectors.meaning.vectors([query])
            likeness = self._vectors.likeness(vector, found.union(self._vectors.near(vector)))
        matches = {
            n: ranking.match(words.get(n, 0), likeness.get(n, 0)) for n in {*found, *likeness}
        }
        # When only some vaults are wanted, the best few overall may hold none of them.
        seeds = {*words, *matches} if vaults else found.union(_best(matches, SEEDS + limit))
        candidates = self._with_neighbours(seeds, vaults)
        if self._vectors and vector is not None:
            likeness |= self._vectors.likeness(vector, {c.n for c in candidates} - likeness.keys())
        scores = ranking.scores(candidates, words, likeness, speakers, period, now.timestamp())
        if not self._vectors:  # by words alone, a mere neighbour is as likely to be noise
            scores = {n: score for n, score in scores.items() if n in seeds}
        entries = self._entries(_best(scores, limit + 5))
        scores = {n: scores[n] + ranking.standing(entry) for n, entry in entries.items()}
        return [Hit(entries[n], likeness.get(n)) for n in _best(scores, limit)]

    def _speakers_in(self, query: str) -> list[str]:
        folded = query.casefold()
        return [
            name
            for (name,) in self._index.db.execute("SELECT name FROM speakers").fetchall()
            if name not in (USER, ROBOT)
            and name.casefold() in folded
            and re.search(rf"\b{re.escape(name.casefold())}\b", folded)
        ]

    def _by_words(self, terms: list[str]) -> dict[int, float]:
        """Return each matching record's share of the best BM25 score."""
        db = self._index.db
        count = "SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT ?)"
        rows = {}
        for term in terms[:MOST_TERMS]:
            # The stemmer misses pairs such as "allergy" and "allergic"; a prefix finds those.
            for phrase in (f'"{term}"', *[f'"{term[:PREFIX]}"*'] * (len(term) > PREFIX)):
                [[rows[phrase]]] = db.execute(count, (phrase, MOST_SCORED_ROWS))
                if rows[phrase]:
                    break
        chosen: list[str] = []
        total = 0
        for phrase in sorted(filter(rows.get, rows), key=rows.__getitem__):
            if not chosen or (total + rows[phrase] <= MOST_SCORED_ROWS):
                chosen.append(phrase)
                total += rows[phrase]
        if not chosen:
            return {}
        scored = "SELECT rowid, -rank FROM words WHERE words MATCH ? ORDER BY rowid DESC LIMIT ?"
        scores = dict(db.execute(scored, (" OR ".join(chosen), MOST_SCORED_ROWS)))
        best = max(scores.values())
        return {n: score / best for n, score in scores.items()}

    def _in_period(self, period: Period | None) -> list[int]:
        if not period:
            return []
        latest = "SELECT n FROM records WHERE time >= ? AND time < ? ORDER BY time DESC LIMIT ?"
        rows = self._index.db.execute(latest, (period.start, period.end, MOST_IN_PERIOD))
        return [n for (n,) in rows]

    def _with_neighbours(
        self, seeds: Collection[int], vaults: Collection[Vault] | None
    ) -> list[ranking.Candidate]:
        columns = ", ".join(ranking.Candidate._fields)
        query = f"SELECT {columns} FROM records WHERE confirms IS NULL AND "
        wanted = f"n {AMONG}" + f" AND vault {AMONG}" * bool(vaults)
        parameters = [listed(seeds), *[listed(vaults or ())] * bool(vaults)]
        found = list(
            map(ranking.Candidate._make, self._index.db.execute(query + wanted, parameters))
        )
        places = {c.place for c in found if c.place}
        beside = {place + step for place in places for step in ranking.NEIGHBOURS} - places
        rows = self._index.db.execute(f"{query} place {AMONG}", [listed(beside)])
        return [*found, *map(ranking.Candidate._make, rows)]

    def _entries(self, numbers: list[int]) -> dict[int, Entry]:
        query = f"SELECT n, line FROM records WHERE n {AMONG}"
        rows = self._index.db.execute(query, [listed(numbers)]).fetchall()
        return {n: self._records.entry(Record.model_validate_json(line)) for n, line in rows}
