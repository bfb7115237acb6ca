"""One robot's memory, as its conversation and its tools use it."""

import re
from collections.abc import Callable, Collection, Sequence
from datetime import timedelta
from typing import Any

from orbi.contracts.audio import Samples
from orbi.contracts.events import Notice, Publish
from orbi.contracts.memory import ROBOT, USER, Recollection, Record
from orbi.memory import consent
from orbi.memory.manner import manner, prosody
from orbi.memory.periods import period_in
from orbi.memory.records import HEARD_ONCE, LIVE
from orbi.memory.relevance import as_told, bearing_on
from orbi.memory.store import MemoryStore
from orbi.memory.support import negates, supported
from orbi.memory.words import asks_about_self, share_found

MOST_NOTES = 3
MOST_NOTE_CHARACTERS = 240
"""Every word of a note is read before the reply can start, so few are offered unasked."""
MOST_RECALLED = 4
MOST_LOOKED_BACK = 3_000
USUAL_OF_LATEST = 40
UNSUPPORTED = 0.3
"""The confidence in a fact that the model saved in words mostly its own."""
NOTHING_KEPT = "Nothing in your memory answers that."
OFF_THE_RECORD = "Off the record: nothing is kept."


class Diary:
    """`recalls` is whether any brain may be shown stored memories, and `confides` the next one."""

    def __init__(
        self, store: MemoryStore, recalls: bool, confides: Callable[[], bool], publish: Publish
    ) -> None:
        self.confides = confides
        self.store = store
        self.recording = True
        self.recalls = recalls
        self._publish = publish
        self._returns = 0
        self._turn: list[Record] = []
        self._turn_before: list[Record] = []
        self._used: list[str] = []
        """What the tools have told the model in this turn."""
        self._erasures_at_turn = store.erasures
        self._proposal: consent.Proposal | None = None

    # For the conversation: see `contracts.memory.Memory`.

    @property
    def erasures(self) -> int:
        return hash((self.store.erasures, self._returns))

    def recollect(self, words: str, known: Collection[str]) -> Recollection:
        if self._proposal:
            outcome = "Erased." if self._agreed(words) else "Nothing was erased."
            return Recollection((outcome,), awaited=True)
        if not self.recalls:
            return Recollection()
        chosen: list[Record] = []
        room = MOST_NOTE_CHARACTERS
        for record in bearing_on(self.store, words, asked_for=False)[:MOST_NOTES]:
            room -= len(as_told(record))
            if room >= 0 or not chosen:
                chosen.append(record)
        if not chosen and asks_about_self(words):
            return Recollection((NOTHING_KEPT,))
        fresh = [r for r in chosen if r.id not in known and not set(r.sources) & set(known)]
        dated = bool(period_in(words, self.store.now()) or re.match(r"(?i)\W*when did", words))
        return Recollection(self._told(fresh, dated), tuple(record.id for record in fresh))

    def heard(self, words: str, voice: Samples | None) -> tuple[str, ...]:
        agreed, proposal, self._proposal = self._agreed(words), self._proposal, None
        self._turn_before, self._turn, self._used = self._turn, [], []
        self._erasures_at_turn = self.store.erasures
        if proposal and agreed:
            self.store.erase([*proposal.records, *self._turn_before])
            self._turn_before = []
        elif self.recording:
            sounded = self._sounded(voice, words) if voice is not None else {}
            self._turn = [self.store.add(words, "episodic", speaker=USER, **sounded)]
        return self._turn_ids

    def replied(self, words: str, moves: str, recalled: Sequence[str]) -> None:
        if self._proposal:
            self._proposal.note_reply(words, self.store.now())
        if self.recording and self._turn and self.store.erasures == self._erasures_at_turn:
            if moves:
                self.store.add(moves, "episodic", speaker=ROBOT, sources=self._turn_ids)
            if words:
                sources = tuple(dict.fromkeys((*self._turn_ids, *recalled, *self._used)))
                self.store.add(words, "episodic", speaker=ROBOT, kind="speech", sources=sources)

    def open_question(self, own: Sequence[str]) -> str | None:
        with self.store.reading() as records:
            noted = self.confides() and records.first(f"kind = 'question' AND {LIVE} ORDER BY n")
            asked = {record.text for record in records.where("kind = 'asked'")}
        return noted.text if noted else next((q for q in own if q not in asked), None)

    def asked(self, question: str, about: Sequence[str] = ()) -> None:
        with self.store.reading() as records:
            noted = tuple(r.id for r in records.where("kind = 'question'") if r.text == question)
        if self.recording:
            sources = (*noted, *about)
            self.store.add(
                question, "self", kind="asked", sources=sources, supersedes=noted or None
            )

    def unasked(self, days: float) -> list[Record]:
        if not self.confides():
            return []
        since = (self.store.now() - timedelta(days)).timestamp()
        with self.store.reading() as records:
            spent = {one for record in records.where("kind = 'asked'") for one in record.sources}
            lately = records.where("time >= ? ORDER BY time DESC LIMIT ?", since, MOST_LOOKED_BACK)
            return [r for r in lately if r.speaker == USER and r.id not in spent]

    def remarked(self, words: str, recalled: Sequence[str]) -> None:
        self._proposal = None  # a yes would now answer this
        sources, self._used = tuple(dict.fromkeys((*recalled, *self._used))), []
        if self.recording and words:
            self.store.add(words, "episodic", speaker=ROBOT, kind="speech", sources=sources)

    # For the model: see `contracts.memory.MemoryTools`.

    def remember(self, fact: str) -> str:
        if not self.recording:
            return f"Not saved. {OFF_THE_RECORD}"
        said = " ".join(record.text for record in (*self._turn_before, *self._turn))
        turns = (*self._turn_before, *self._turn)
        likest = max((r.text for r in turns), key=lambda text: share_found(fact, text), default="")
        holds = share_found(fact, said) >= 0.5 and (
            negates(fact) == negates(likest) or supported(fact, likest)
        )
        confidence = HEARD_ONCE if holds else UNSUPPORTED
        earlier = [r.id for r in self._turn_before if share_found(fact, r.text) >= 0.5]
        in_this_turn = any(share_found(fact, record.text) >= 0.5 for record in self._turn)
        sources = self._turn_ids if in_this_turn else (*earlier, *self._turn_ids)
        self.store.learn(fact, "semantic", sources=sources, confidence=confidence)
        return "Saved."

    def recall(self, topic: str) -> str:
        found = bearing_on(self.store, topic, asked_for=True)
        found = [record for record in found if record.id not in self._turn_ids][:MOST_RECALLED]
        self._used += [record.id for record in found]
        return " ".join(self._told(found, dated=True)) or "Nothing found."

    def propose_forgetting(self, what: str) -> str:
        if consent.means_last_words(what):
            going = self.store.going_with([record.id for record in self._turn_before])
        else:
            going = consent.matching(self.store, what)
        told = [r for r in going if r.id not in self._turn_ids]
        if not told:
            return "Nothing like that is kept."
        self._proposal = consent.Proposal(going, f"{what} {consent.summary(told)}")
        self._used += [record.id for record in told[:MOST_RECALLED]]
        self._publish(Notice(f"Say yes to erase {consent.summary(told)}."))
        named = consent.summary(told) if self.recalls else f"{len(told)} records about that"
        return f"Ask the user whether to erase {named}"

    def set_recording(self, recording: bool, by_request: bool = True) -> str:
        """The request to stop may itself hold the secret, so it is not kept either."""
        if recording != self.recording:
            self.recording = recording
            if recording:
                self._returns += 1  # what was said meanwhile must not reach a stored reply
            elif by_request and self._turn:
                self.store.erase(self._turn)
            self._turn = self._turn_before = []
            self._publish(Notice("Back on the record." if recording else OFF_THE_RECORD))
        return "Back on the record." if recording else OFF_THE_RECORD

    def wonder(self, question: str) -> str:
        if self.recording:
            self.store.learn(question, "self", kind="question", sources=self._turn_ids)
        return "Noted."

    @property
    def _turn_ids(self) -> tuple[str, ...]:
        return tuple(record.id for record in self._turn)

    def _agreed(self, words: str) -> bool:
        return bool(self._proposal and self._proposal.is_agreed(words, self.store.now()))

    def _told(self, records: list[Record], dated: bool) -> tuple[str, ...]:
        """Oldest first, so that a correction comes after what it corrects."""
        in_order = sorted(records, key=lambda record: record.time.timestamp())
        return tuple(as_told(record, self.store.now() if dated else None) for record in in_order)

    def _sounded(self, voice: Samples, words: str) -> dict[str, Any]:
        if not (now := prosody(voice, words)):
            return {}
        with self.store.reading() as records:
            latest = records.where("1 ORDER BY n DESC LIMIT ?", 3 * USUAL_OF_LATEST)
            earlier = [record.prosody for record in latest if record.prosody]
        return {"prosody": now, "manner": manner(now, earlier)}
