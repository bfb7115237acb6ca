"""Draws facts from what the user said, and summarises conversations and then days.

A step can be dropped at any moment and taken up again, after a restart too: what it has already
written is not written twice.
"""

import re
import tomllib
from collections.abc import Awaitable, Callable
from datetime import timedelta
from importlib.resources import files
from itertools import groupby, takewhile

from orbi.contracts.brain import Chore
from orbi.contracts.memory import USER, Record, Vault
from orbi.memory.index import TALK_GAP_SECONDS
from orbi.memory.records import HEARD_ONCE, LIVE, lineage
from orbi.memory.relevance import was_obeyed
from orbi.memory.store import FACT_VAULTS, MemoryStore
from orbi.memory.support import contradicts, invents_nothing, negates, repeats, supported
from orbi.memory.words import only_asks, share_found, stems, words_of

LOOKS_BACK = timedelta(days=30)
"""An imported archive is not worth days of a busy processor."""
FACTS_DRAWN, TALK_SUMMARISED, DAY_SUMMARISED = 1, 2, 3
EMBEDDED_IN_A_STEP = 16
MOST_READ_CHARACTERS = 900
FEWEST_TO_SUMMARISE = 2
COMPARED = 4
COMPARABLE_LIKENESS = 0.3
_SLOTS = ("home", "job", "employer", "car", "age")
"""A person has one of each at a time."""
_VAULTS: dict[str, Vault] = {"Fact": "semantic", "Rule": "procedural", "Robot": "self"}
_WAITING = f"speaker = '{USER}' AND vault = 'episodic' AND done = ? AND time > ?"


def _is_of_the_user(fact: str) -> bool:
    return fact.startswith("The user ") and not negates(fact)


class Consolidation:
    """`body` is a sentence about what the robot is and has."""

    def __init__(
        self, store: MemoryStore, complete: Callable[[Chore], Awaitable[str]] | None, body: str
    ) -> None:
        self._store = store
        self._complete = complete
        self._body = body
        self._chores = tomllib.loads((files("orbi.memory") / "chores.toml").read_text("utf-8"))

    async def step(self) -> bool:
        """Do one small piece of work, and return whether there was any."""
        if self._store.embed(EMBEDDED_IN_A_STEP):
            return True
        if not self._complete:
            return False
        return (
            await self._draw_facts() or await self._summarise_talk() or await self._summarise_day()
        )

    async def _ask(self, name: str, text: str) -> str:
        assert self._complete
        return (await self._complete(Chore(text=text, **self._chores[name]))).strip()

    def _waiting(self, done: int, most: int) -> list[Record]:
        since = (self._store.now() - LOOKS_BACK).timestamp()
        with self._store.reading() as records:
            return list(records.where(f"{_WAITING} ORDER BY time, n LIMIT ?", done, since, most))

    async def _draw_facts(self) -> bool:
        for said in self._waiting(0, 1):
            self._note_body()
            with self._store.reading() as records:
                made = records.linked_to([said.id], "source")
                before = records.first(
                    "(place, talk) = (SELECT place - 1, talk FROM records WHERE id = ?)", said.id
                )
                obeyed = was_obeyed(records, said)
            # The model's own `remember` does not look for what a fact repeats or replaces.
            for fact in (record for record in made if record.vault != "episodic"):
                sure = (fact.confidence or 1) >= HEARD_ONCE
                if sure and not (fact.kind or fact.confirms or fact.supersedes):
                    await self._settle(fact, said)
            if not (obeyed or only_asks(said.text)) and stems(said.text):
                asked = re.findall(r"[^.!?]*\?$", before.text) if before and before.kind else []
                await self._draw(said, "".join(asked).strip())
            self._store.mark([said], FACTS_DRAWN)
            return True
        return False

    async def _draw(self, said: Record, asked: str) -> None:
        text = said.text[:MOST_READ_CHARACTERS]
        asked = asked if len(words_of(text)) <= 6 else ""  # a longer answer stands by itself
        answer = await self._ask("draw", f"(Asked: {asked}) {text}" if asked else text)
        label, _, facts = answer.partition(": ")
        for fact in re.split(r"(?<=[^A-Z][^A-Z][.!]) (?=[A-Z])", facts) if label in _VAULTS else ():
            if (
                fact.endswith((".", "!"))
                and supported(fact, text, asked)
                and self._is_new(fact, said)
            ):
                relation, old = await self._relation(fact, said)
                same = old if relation == "repeats" else None
                self._store.add(
                    same.text if same else fact,
                    _VAULTS[label],
                    said.time,
                    sources=(said.id,),
                    confidence=HEARD_ONCE,
                    confirms=same.id if same else None,
                    supersedes=lineage(old) if old and not same else None,
                )

    def _is_new(self, fact: str, said: Record) -> bool:
        """These words may have been read before, and must not confirm or revive their own fact."""
        with self._store.reading() as records:
            made = records.linked_to([said.id], "source")
        drawn = (r for r in made if r.vault != "episodic" and (r.confidence or 1) >= HEARD_ONCE)
        return all(share_found(fact, record.text) < 1 for record in drawn)

    async def _settle(self, fact: Record, said: Record) -> None:
        """Write a saved fact again, in place of itself and of any that it repeats or replaces."""
        with self._store.reading() as records:
            if records.entry(fact).superseded_by:
                return
        relation, old = await self._relation(fact.text, said, fact.id)
        if old:
            merges = relation == "repeats"
            self._store.add(
                old.text if merges else fact.text,
                fact.vault,
                fact.time,
                sources=fact.sources,
                confirms=old.id if merges else None,
                supersedes=(fact.id,) if merges else lineage(fact, old),
            )

    async def _relation(
        self, fact: str, said: Record, itself: str = ""
    ) -> tuple[str, Record | None]:
        """Return whether an earlier fact is repeated or replaced by this one, and which."""
        hits = self._store.search(fact, 10, FACT_VAULTS)
        alike = [h.entry for h in hits if h.likeness is None or h.likeness >= COMPARABLE_LIKENESS]
        if all(hit.likeness is None for hit in hits):  # words alone cannot join "lives" to "moved"
            alike += [
                entry for entry in self._store.find("", FACT_VAULTS, 10) if entry not in alike
            ]
        earlier = [
            entry.record
            for entry in alike
            if not (entry.superseded_by or entry.record.kind or entry.record.id == itself)
            and not self._came_after(entry.record, said)
        ]
        for relation, holds in (("repeats", repeats), ("replaces", contradicts)):
            if old := next((old for old in earlier if holds(fact, old.text)), None):
                return relation, old
        rivals = [old for old in earlier if _is_of_the_user(old.text)][:COMPARED]
        if (
            rivals
            and _is_of_the_user(fact)
            and (slot := await self._ask("classify", fact)) in _SLOTS
        ):
            for old in rivals:
                if await self._ask("classify", old.text) == slot:
                    return "replaces", old
        return "adds", None

    def _came_after(self, fact: Record, said: Record) -> bool:
        """Within one second, the order of the words in the log decides."""
        if fact.time.timestamp() != said.time.timestamp():
            return fact.time.timestamp() > said.time.timestamp() and said.id not in fact.sources
        with self._store.reading() as records:
            return [r.id for r in records.named([said.id, *fact.sources])][-1:] != [said.id]

    async def _summarise_talk(self) -> bool:
        waiting = self._waiting(FACTS_DRAWN, 500)
        times = [record.time.timestamp() for record in waiting] + [self._store.now().timestamp()]
        ends = (n for n in range(1, len(times)) if times[n] - times[n - 1] > TALK_GAP_SECONDS)
        if talk := waiting[: next(ends, 0)]:
            await self._summarise(talk, "conversation")
            self._store.mark(talk, TALK_SUMMARISED)
        return bool(talk)

    async def _summarise_day(self) -> bool:
        now = self._store.now()

        def date(record: Record) -> object:
            return record.time.astimezone(now.tzinfo).date()

        past = takewhile(lambda r: date(r) != now.date(), self._waiting(TALK_SUMMARISED, 5000))
        for _, group in groupby(past, date):
            day = list(group)
            with self._store.reading() as records:
                made = records.linked_to([record.id for record in day], "source")
            await self._summarise([r for r in made if r.kind == "conversation"], "day")
            self._store.mark(day, DAY_SUMMARISED)
            return True
        return False

    async def _summarise(self, parts: list[Record], kind: str) -> None:
        with self._store.reading() as records:
            made = records.linked_to([part.id for part in parts], "source")
            parts = [part for part in parts if not was_obeyed(records, part)]
        if len(parts) < FEWEST_TO_SUMMARISE or any(record.kind == kind for record in made):
            return
        room, read = MOST_READ_CHARACTERS, set()
        for part in sorted(parts, key=lambda part: -len(stems(part.text))):  # the fullest first
            if len(part.text) <= room:
                room -= len(part.text)
                read.add(part.id)
        text = " ".join(part.text for part in parts if part.id in read)
        summary = await self._ask("summarise", text)
        if invents_nothing(summary, text):
            sources = tuple(part.id for part in parts)
            self._store.add(summary, "episodic", parts[-1].time, kind=kind, sources=sources)

    def _note_body(self) -> None:
        with self._store.reading() as records:
            noted = records.first(f"kind = 'body' AND {LIVE} ORDER BY n DESC")
        if not noted or (noted.text != self._body and noted.confidence is None):
            self._store.add(self._body, "self", kind="body", supersedes=noted and (noted.id,))
