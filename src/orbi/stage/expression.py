"""Plays each cue and each state of mind with whatever the body has: joints, a screen, sound."""

import asyncio
from collections.abc import Callable
from functools import partial

from orbi.contracts.audio import SPEAKING_RATE
from orbi.contracts.body import Body
from orbi.contracts.cues import Cue, Repertoire
from orbi.contracts.persona import Persona
from orbi.contracts.stage import Cued, Vitals
from orbi.stage.face import Face
from orbi.stage.mixer import Mixer
from orbi.stage.mover import Mover
from orbi.stage.moves import load_moves
from orbi.stage.synth import chord, sounds
from orbi.stage.voice_bus import Frame

ACKNOWLEDGEMENT, WAKING, SLEEPING = MOMENTS = ("acknowledgement", "waking", "sleeping")
"""Chords that the robot sounds by itself."""


class Expression:
    """The wheels are no part of it, so nothing here can drive the robot anywhere."""

    def __init__(
        self, body: Body, persona: Persona, vitals: Vitals, post: Callable[[Cued], None]
    ) -> None:
        named = sounds(persona.chords) if body.sound else {}
        own = {ACKNOWLEDGEMENT: chord(persona.acknowledgement)} if body.sound else {}
        self.mixer = Mixer(persona.effects, own | named)
        self.mover = (
            Mover(body.head, body.direction, persona.toward_voice, vitals) if body.head else None
        )
        self.face = Face(body.screen) if body.screen else None
        self._post = post
        self._loop = asyncio.get_running_loop()
        self.asleep = False
        cues = [
            cue
            for cue in load_moves()
            if body.head or (cue.kind == "emote" and (body.screen or cue.name in named))
        ]
        cues += [Cue("dance")] * bool(body.head)
        cues += [Cue("sound", name) for name in named if name not in MOMENTS]
        cues += [Cue("emoji", name) for name in (self.face.emoji if self.face else ())]
        self.repertoire = Repertoire((*cues, *[Cue("pause")] * bool(body.sound)))

    def play(self, cue: Cue) -> None:
        self.doze(False)
        self.mixer.sound(cue)
        self._show(cue)

    def follow(self, frame: Frame, delay_seconds: float) -> None:
        """Move with a frame that has gone to the speaker, when it is heard."""
        heard_at = self._loop.time() + delay_seconds
        if self.mover and (frame.voice_level or self.mover.motion.voice_level):
            self.mover.at(heard_at, partial(self._wobble, frame.voice_level))
        for offset, cue in frame.cues:
            if self.mover:
                self.mover.at(heard_at + offset / SPEAKING_RATE, partial(self._show, cue))
            else:
                self._show(cue)

    def acknowledge(self) -> None:
        if not self.asleep:
            self.mixer.sound(Cue("sound", ACKNOWLEDGEMENT))
        self.doze(False)
        self.rest()
        self.think(True)

    def think(self, thinking: bool) -> None:
        if self.mover:
            self.mover.motion.thinking = thinking

    def listen(self, listening: bool) -> None:
        if self.mover:
            self.mover.motion.listening = listening

    def doze(self, asleep: bool) -> None:
        if asleep != self.asleep:
            self.asleep = asleep
            self.mixer.sound(Cue("sound", SLEEPING if asleep else WAKING))
            if self.mover:
                self.mover.motion.asleep = asleep
            if self.face:
                self.face.doze(asleep)

    def rest(self) -> None:
        if self.mover:
            self.mover.rest()

    def _wobble(self, voice_level: float) -> None:
        if self.mover:
            self.mover.motion.voice_level = voice_level

    def _show(self, cue: Cue) -> None:
        if self.mover:
            self.mover.perform(cue)
        if self.face:
            self._loop.call_soon_threadsafe(self.face.express, cue)
        self._post(Cued(cue))
