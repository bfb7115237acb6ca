"""A whole robot on fakes, for tests in virtual time."""

import asyncio
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

import pytest

from orbi.app.robot import open_robot
from orbi.app.wiring import Wiring
from orbi.bodies.tape import Tape
from orbi.config import load_settings
from orbi.contracts.brain import Note, Reply, UserWords
from orbi.contracts.events import Events
from orbi.fakes.brain import ScriptedBrain, Step
from orbi.fakes.sound import fake_speech
from orbi.stage.metronome import on_the_loop

VIRTUAL_TIME = [pytest.mark.looptime, pytest.mark.usefixtures("no_leaked_tasks")]
PATIENCE_SECONDS = 120
START = datetime(2031, 3, 4, 9, 30, tzinfo=UTC)
FORWARD = {"move": {"direction": "forward", "amount": 80}}


def in_virtual_time(test):
    for mark in VIRTUAL_TIME:
        test = mark(test)
    return test


async def until(holds):
    async with asyncio.timeout(PATIENCE_SECONDS):
        while not holds():
            await asyncio.sleep(0.005)


class Rig:
    def __init__(self, brain, sound, later):
        self.brain = brain
        self.tape = sound
        self.events = []
        self.times = []
        self.robot = None
        self.zone = UTC
        self.clock_error = timedelta(0)
        self._clock = asyncio.get_running_loop().time
        self._start = self._clock() - later

    def note(self, event):
        self.events.append(event)
        self.times.append(self._clock())

    def now(self):
        elapsed = timedelta(seconds=self._clock() - self._start)
        return (START + elapsed + self.clock_error).astimezone(self.zone)

    @property
    def pose(self):
        return self.robot.body.wheels.pose

    @property
    def posture(self):
        return self.robot.body.head.posture

    def of(self, kind):
        return [event for event in self.events if event.kind == kind]

    def texts(self, kind):
        return [event.text for event in self.of(kind)]

    def kinds(self):
        return [event.kind for event in self.events if event.kind not in ("state", "notice")]

    def time_of(self, kind):
        return self.times[self.events.index(self.of(kind)[0])]

    async def type(self, text):
        await self.robot.conversation.say(text)

    async def settle(self):
        await self.robot.conversation.idle()

    async def turn(self, text):
        await self.type(text)
        await self.settle()

    async def speak(self, text, then_silence=0.0):
        await self.tape.speak(fake_speech(text), then_silence)

    async def spoken_turn(self, text):
        await self.speak(text, 0.4)
        await self.settle()
        await asyncio.sleep(0.5)

    async def until_speaking(self):
        await until(lambda: self.robot.conversation.state == "speaking")

    def dialogue(self):
        """The words in the latest prompt, in order."""
        messages = self.brain.prompts[-1].messages
        return [m.text for m in messages if isinstance(m, UserWords | Reply)]

    def tool_names(self):
        """Those that the latest prompt let the brain call."""
        return [tool.name for tool in self.brain.prompts[-1].known]

    def results(self):
        return [event.result for event in self.of("tool")]

    def notes(self):
        return [m.text for m in self.brain.prompts[-1].messages if isinstance(m, Note)]


@asynccontextmanager
async def robot(*steps, brain=None, sound=True, later=0, bodies=(), **settings):
    brain = brain or ScriptedBrain(Step(say=s) if isinstance(s, str) else s for s in steps)
    rig = Rig(brain, Tape() if sound is True else sound or None, later)
    events = Events()
    chosen = load_settings(**{"ears": "fake", "voice": "fake"} | settings)
    with events.subscribed(rig.note):
        wiring = Wiring(
            bodies=bodies,
            sound=rig.tape,
            brain=brain,
            now=rig.now,
            uptime=asyncio.get_running_loop().time,
            metronome=on_the_loop,
        )
        async with open_robot(chosen, events, wiring) as rig.robot:
            yield rig
