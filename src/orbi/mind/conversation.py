"""Whose turn it is: joins hearing, typed words and the stage to turns."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from orbi.contracts.brain import UserWords
from orbi.contracts.errors import OrbiError
from orbi.contracts.events import Notice, State, StateChanged
from orbi.contracts.hearing import Utterance
from orbi.contracts.stage import Mute, Played, Report, Resume, Stop, Up
from orbi.contracts.tasks import cancel
from orbi.mind.history import History
from orbi.mind.parts import Parts
from orbi.mind.turn import Turn, failure

MOST_TYPED_CHARACTERS = 4_000


class Conversation:
    """At most one turn is live. Ending one early moves the generation on."""

    def __init__(self, parts: Parts) -> None:
        self.state: State = "idle"
        self._parts = parts
        self._history = History(parts.brain.history_bytes)
        self._generation = 0
        self._turn: Turn | None = None
        self._turn_task: asyncio.Task[None] | None = None
        self._reading_ahead: asyncio.Task[None] | None = None
        self._switching = asyncio.Lock()
        self._person: State | None = None
        self._robot_speaks = False
        self._began = parts.now()
        self._clock = asyncio.get_running_loop().time
        self._turn_ended_at = self._clock()
        self._idle = asyncio.Event()
        self._idle.set()

    async def run(self) -> None:
        """Converse until cancelled."""
        self._read_ahead("")
        try:
            await self._parts.stage.run(self._receive)
        finally:
            if self._parts.hearing:
                await self._parts.hearing.close()
            await self._end_turn()
            await cancel(self._reading_ahead)

    async def say(self, text: str) -> None:
        """Start a turn from typed words, interrupting any other."""
        text = " ".join(text.encode(errors="replace").decode().split())
        if len(text) > MOST_TYPED_CHARACTERS:
            raise OrbiError(
                f"That message has {len(text):,} characters: "
                f"keep it under {MOST_TYPED_CHARACTERS:,}."
            )
        if text:
            self._commit()  # spoken words that were waiting count as said
            self._began = self._parts.now()
            await self._start_turn(Utterance(text, self._clock()), None)
            self._commit()

    async def interrupt(self) -> None:
        """Stop talking, moving and thinking."""
        async with self._switching:
            if self._turn:
                self._turn.called_off = True
            await self._end_turn()

    async def idle(self) -> None:
        """Wait until nobody is speaking and no turn is under way."""
        while self.state != "idle":
            await self._idle.wait()

    # What hearing calls: see `contracts.hearing.Listener`.

    @property
    def replying(self) -> bool:
        return bool(self._turn and self._turn.committed)

    @property
    def quiet_seconds(self) -> float:
        return 0 if self._turn else self._clock() - self._turn_ended_at

    def heard_enough(self) -> None:
        self._parts.stage.send(Mute(True))

    def voice_started(self) -> None:
        if begins := self._person is None:
            self._began = self._parts.now()
        self._set_person("listening")
        if self._turn and self.replying:
            self._turn.gate.hold()
        elif self._turn_task and self._turn:
            self._turn_task.cancel()
        elif begins:  # later, a shorter prompt would make the engine drop the words it has read
            self._read_ahead("")

    def voice_paused(self) -> None:
        self._set_person("transcribing")

    def words_so_far(self, text: str) -> None:
        if self._turn_task and self.replying:
            self._turn_task.cancel()
        else:
            self._read_ahead(text)

    async def draft(self, utterance: Utterance) -> float | None:
        if self._person is None:  # a wake phrase, whose start was not announced
            self._began = self._parts.now()
        judgements: asyncio.Queue[float | None] = asyncio.Queue()
        task = await self._start_turn(utterance, judgements.put_nowait)
        task.add_done_callback(lambda _: judgements.put_nowait(None))
        return await judgements.get()

    async def draft_ready(self) -> None:
        if self._turn:
            await self._turn.gate.reached.wait()

    def commit(self) -> None:
        self._commit()
        self._give_floor()

    def nothing_said(self) -> None:
        if self._turn_task and self._turn and not self.replying:
            self._turn_task.cancel()
        self._parts.stage.send(Mute(False))
        self._give_floor()

    def _give_floor(self) -> None:
        if self._turn and self.replying:
            self._turn.gate.open()
        self._parts.stage.send(Resume())
        self._set_person(None)

    def hearing_failed(self, error: Exception) -> None:
        self._parts.publish(failure(error))
        self.nothing_said()

    def _receive(self, message: Up) -> None:
        match message:
            case Played(generation, index, fraction):
                if self._turn and generation == self._generation:
                    self._robot_speaks = True
                    self._show_state()
                    self._turn.mouth.played(index, fraction)
                    self._robot_speaks = bool(self._turn.mouth.playout.unfinished)
            case Report(text):
                self._parts.publish(Notice(text))
            case _ if self._parts.hearing:
                self._parts.hearing.take(message, self)

    async def _start_turn(
        self, utterance: Utterance, judged: Callable[[float | None], None] | None
    ) -> asyncio.Task[None]:
        async with self._switching:
            await self._end_turn()
            turn = Turn(self._parts, self._history, self._generation, utterance, self._began)
            self._turn, self._turn_task = turn, asyncio.create_task(turn.run(judged))
            self._turn_task.add_done_callback(lambda task: self._turn_over(turn, task.cancelled()))
            return self._turn_task

    def _commit(self) -> None:
        if self._turn and not self._turn.committed:
            self._turn.commit()
            self._show_state()

    async def _end_turn(self) -> None:
        # A task group that is failing can swallow a cancellation, so it is repeated if need be.
        while self._turn and self._turn_task:
            self._turn_task.cancel()
            await asyncio.wait([self._turn_task], timeout=1)

    def _turn_over(self, turn: Turn, interrupted: bool) -> None:
        self._turn, self._robot_speaks = None, False
        self._generation += 1
        self._parts.stage.send(Stop(self._generation))
        self._show_state()
        if turn.committed:
            self._turn_ended_at = self._clock()
            self._parts.stage.send(Mute(False))
            turn.finish(interrupted)
            if not interrupted:
                self._began = self._parts.now()
                self._read_ahead("")

    def _read_ahead(self, words: str) -> None:
        """Let the brain read the next prompt as far as it is known, trimmed history included."""
        messages = (*self._history.messages, *self._history.time_notes(self._began))
        prompt = self._parts.prompt(*messages, UserWords(words))

        async def read(earlier: asyncio.Task[None] | None) -> None:
            await cancel(earlier)
            with suppress(OrbiError):  # the next reply meets the same fault, and reports it
                await self._parts.brain.prefill(prompt)

        self._reading_ahead = asyncio.create_task(read(self._reading_ahead))

    def _set_person(self, state: State | None) -> None:
        self._person = state
        self._show_state()

    def _show_state(self) -> None:
        robot: State = "speaking" if self._robot_speaks else "thinking"
        state = self._person or (robot if self._turn else "idle")
        if state != self.state:
            self.state = state
            (self._idle.set if state == "idle" else self._idle.clear)()
            self._parts.publish(StateChanged(state))
