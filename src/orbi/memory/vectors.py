"""Search by meaning. One bit a dimension is held in memory, and picks those to compare exactly."""

from collections.abc import Collection

import numpy as np

from orbi.contracts.memory import Meaning, Vectors
from orbi.memory.index import AMONG, Index, listed

ROUGH_CANDIDATES = 300
_SCALE = 254
"""No component of a unit vector of hundreds comes near a half."""


class VectorIndex:
    def __init__(self, index: Index, meaning: Meaning) -> None:
        self.meaning = meaning
        self._index = index
        self._version = (-1, -1)
        self._count = 0
        self._numbers = np.zeros(0, np.int64)
        self._signs = np.zeros((0, 0), np.uint64)

    def embed(self, most: int) -> int:
        """Give vectors to the oldest records that lack them, and return how many that was."""
        db = self._index.db
        [[last]] = db.execute("SELECT ifnull(max(n), 0) FROM signs")
        missing = "SELECT rowid, text FROM words WHERE rowid > ? ORDER BY rowid LIMIT ?"
        rows = db.execute(missing, (last, most)).fetchall()
        if rows:
            vectors = self.meaning.vectors([text for _, text in rows])
            exact = np.clip(np.rint(vectors * _SCALE), -127, 127).astype(np.int8)
            with self._index.writing():
                for table, values in (("vectors", exact), ("signs", np.packbits(vectors > 0, 1))):
                    db.executemany(  # another process may have erased some meanwhile
                        f"INSERT OR IGNORE INTO {table} SELECT n, ? FROM records WHERE n = ?",
                        zip(map(bytes, values), (n for n, _ in rows), strict=True),
                    )
        return len(rows)

    def near(self, vector: Vectors) -> list[int]:
        """Return records that include nearly all of the closest."""
        self.load()
        if self._count <= ROUGH_CANDIDATES:
            return list(map(int, self._numbers[: self._count]))
        distances = np.zeros(self._count, np.uint16)
        for row, word in zip(self._signs, np.packbits(vector > 0).view(np.uint64), strict=True):
            distances += np.bitwise_count(row[: self._count] ^ word)
        nearest = np.argpartition(distances, ROUGH_CANDIDATES)[:ROUGH_CANDIDATES]
        return list(map(int, self._numbers[nearest]))

    def likeness(self, vector: Vectors, numbers: Collection[int]) -> dict[int, float]:
        """Return the cosine for each of these records that has a vector."""
        query = f"SELECT n, vector FROM vectors WHERE n {AMONG}"
        rows = self._index.db.execute(query, [listed(numbers)]).fetchall()
        matrix = np.frombuffer(b"".join(blob for _, blob in rows), np.int8).reshape(-1, len(vector))
        return dict(zip((n for n, _ in rows), (matrix @ vector / _SCALE).tolist(), strict=True))

    def load(self) -> None:
        version = self._index.openings, self._index.progress.erasures
        if version != self._version:
            self._version, self._count = version, 0
        last = int(self._numbers[self._count - 1]) if self._count else 0
        fresh = self._index.db.execute("SELECT n, bits FROM signs WHERE n > ? ORDER BY n", [last])
        while rows := fresh.fetchmany(10_000):
            signs = np.frombuffer(b"".join(bits for _, bits in rows), np.uint64)
            signs, end = signs.reshape(len(rows), -1).T, self._count + len(rows)
            if end > len(self._numbers):
                room = np.zeros((len(signs), end + end // 2), np.uint64)
                if self._count:
                    room[:, : self._count] = self._signs[:, : self._count]
                self._signs, self._numbers = room, np.resize(self._numbers, room.shape[1])
            self._numbers[self._count : end] = [n for n, _ in rows]
            self._signs[:, self._count : end], self._count = signs, end
