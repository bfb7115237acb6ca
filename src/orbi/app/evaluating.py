"""Puts each case to a fresh robot in a made-up world. One brain serves them all."""

import asyncio
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from orbi.app import brains
from orbi.app.robot import Robot, open_robot
from orbi.app.scenery import guest_tools, scenery
from orbi.app.wiring import Fetch, Site, Wiring, open_site
from orbi.config import Settings
from orbi.contracts.brain import Brain
from orbi.contracts.cues import Repertoire
from orbi.contracts.errors import OrbiError
from orbi.contracts.events import Event, Events, Failed, Said
from orbi.contracts.hearing import Utterance
from orbi.contracts.memory import USER
from orbi.contracts.persona import Persona, Tics
from orbi.contracts.tasks import in_a_daemon
from orbi.evaluation.cases import Case
from orbi.evaluation.marking import marked, reason_to_skip
from orbi.evaluation.report import Report, Trial, digest
from orbi.evaluation.witness import Witness
from orbi.models import catalogue
from orbi.models.store import ModelStore
from orbi.personas.loader import load_persona, persona_files
from orbi.speech.script import StreamedScript

NOW = datetime(2027, 3, 9, 10, 30, tzinfo=UTC)
MEMORY_AGE = timedelta(days=3)
MOST_ERRORS_IN_A_ROW = 3


async def evaluate(
    settings: Settings,
    cases: Sequence[Case],
    progress: Callable[[int, int], None] = lambda done, total: None,
    brain: Brain | None = None,
    fetch: Fetch = ModelStore.fetch,
) -> Report:
    """Score the settings' first brain, or the one given, as the settings' persona."""
    persona = load_persona(settings.persona, settings.home / "personas")
    for case in cases:
        guest_tools(case)  # a wrong case is refused before any model is loaded
    alone = settings.model_copy(update={"embedded_backup": False})
    async with open_site(alone, Events(), Wiring(brain=brain, fetch=fetch)) as site:
        witness, name = await _witness(site)
        trials: list[Trial] = []
        began = time.monotonic()
        for case in cases:
            trials.append(await _trial(site, persona, witness, case))
            errors = [t.conduct.error for t in trials if not t.skipped][-MOST_ERRORS_IN_A_ROW:]
            if len(errors) == MOST_ERRORS_IN_A_ROW and all(errors):
                raise OrbiError(errors[-1])
            progress(len(trials), len(cases))
    return Report(
        brain=name,
        persona=persona.name,
        cases_digest=digest(cases),
        seconds=round(time.monotonic() - began, 1),
        trials=trials,
    )


async def _witness(site: Site) -> tuple[Witness, str]:
    """No other brain may stand in, or the figures would be partly its own."""
    plan = await brains.plan(site)
    if len(plan.names) > 1:
        raise OrbiError("An evaluation scores one brain: name it with --brain.")
    if plan.needs_default_model:
        await in_a_daemon(
            partial(site.wiring.fetch, site.models, [catalogue.BRAIN], lambda _: None)
        )
    brain = (await plan.chain()).seats[0].brain
    return Witness(brain), site.parts[0].name if site.parts else type(brain).__name__


async def _trial(site: Site, persona: Persona, witness: Witness, case: Case) -> Trial:
    events, seen = Events(), list[Event]()
    wiring = replace(scenery(case), brain=witness, fetch=site.wiring.fetch, now=lambda: NOW)
    with tempfile.TemporaryDirectory(prefix="orbi-eval-") as home:
        async with open_robot(_apart(site.settings, Path(home)), events, wiring) as robot:
            await _set_the_scene(robot, witness, case)
            if reason := reason_to_skip(case, persona, {tool.name for tool in robot.tools.specs}):
                return Trial(kind=case.kind, user=case.user, skipped=reason)
            witness.begin(case)
            with events.subscribed(seen.append):
                await _turn(robot, case.user, case.typed)
    conduct = witness.conduct
    conduct.said = " ".join(event.text for event in seen if isinstance(event, Said))
    conduct.error = " ".join(event.message for event in seen if isinstance(event, Failed))
    if conduct.error:
        conduct.said = ""  # the fallback line is not the model's
    conduct.repaired = _voiced(conduct.written, Tics()) != _voiced(conduct.written, persona.tics)
    return marked(case, persona, conduct)


def _apart(settings: Settings, home: Path) -> Settings:
    """Nothing of the user's is carried over but the persona, its language and the models."""
    named = persona_files(settings.home / "personas")
    persona = named.get(settings.persona) or named.get(settings.persona.lower())
    kept = {
        name: getattr(settings, name) for name in ("cache", "hf_endpoint", "language", "recall")
    }
    return Settings.model_validate(
        {
            **kept,
            "home": home,
            "persona": str(persona or settings.persona),
            "threads": 1,
            "voice": "fake",
            "consolidate": "never",
            "remarks_an_hour": 0,
            "searxng_url": "http://search.invalid",  # it only puts the web's tools on the menu
        }
    )


async def _set_the_scene(robot: Robot, witness: Witness, case: Case) -> None:
    for memory in case.memories:
        robot.diary.store.add(memory, "episodic", NOW - MEMORY_AGE, speaker=USER)
    robot.diary.store.embed()
    for turn in case.earlier:
        witness.play(turn)
        await _turn(robot, turn.user, typed=True)


async def _turn(robot: Robot, words: str, typed: bool) -> None:
    conversation = robot.conversation
    if typed:
        await conversation.say(words)
    else:  # as a transcript enters from an open microphone
        now = asyncio.get_running_loop().time()
        await conversation.draft(Utterance(words, now, now, now))
        await conversation.draft_ready()
        conversation.commit()
    await conversation.idle()


def _voiced(written: str, tics: Tics) -> str:
    script = StreamedScript([], Repertoire(), tics.model_copy(update={"thrice": ""}))
    script.write(written)
    return script.close()
