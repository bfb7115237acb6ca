"""Builds one robot and runs it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing
from dataclasses import dataclass
from functools import partial

from orbi.app import brains, senses
from orbi.app.bodies import joined_bodies
from orbi.app.memory import open_memory
from orbi.app.toolbox import toolbox
from orbi.app.wiring import Part, Site, Wiring
from orbi.config import Settings
from orbi.contracts.body import Body
from orbi.contracts.brain import Brain
from orbi.contracts.events import Events, Fetching
from orbi.contracts.hearing import Ears
from orbi.contracts.persona import Persona
from orbi.contracts.speech import Voice
from orbi.contracts.stage import Volume
from orbi.contracts.tasks import cancel, in_a_daemon
from orbi.hearing.utterances import Utterances
from orbi.hearing.wake import Attention
from orbi.memory.consolidation import Consolidation
from orbi.memory.diary import Diary
from orbi.memory.store import MemoryStore
from orbi.mind.conversation import Conversation
from orbi.mind.parts import Parts
from orbi.models import catalogue
from orbi.models.store import Progress
from orbi.personas.loader import load_persona
from orbi.speech.script import StreamedScript
from orbi.stage.audio_in import AudioIn
from orbi.stage.local import LocalStage


@dataclass(frozen=True)
class Robot:
    conversation: Conversation
    name: str
    body: Body
    stage: LocalStage
    diary: Diary
    consolidation: Consolidation
    parts: list[Part]


@asynccontextmanager
async def open_robot(settings: Settings, events: Events, wiring: Wiring) -> AsyncIterator[Robot]:
    """Build a robot and run it, warm and ready, for as long as the block lasts."""
    async with AsyncExitStack() as stack:
        robot = await _build(Site(settings, wiring, events, stack))
        tasks = await stack.enter_async_context(asyncio.TaskGroup())
        stack.push_async_callback(cancel, tasks.create_task(robot.conversation.run()))
        await asyncio.sleep(0)
        yield robot


async def _build(site: Site) -> Robot:
    """Whatever can be refused quickly is, before anything is downloaded or loaded."""
    settings, wiring = site.settings, site.wiring
    persona, own_body = _persona(settings), joined_bodies(site)
    body = wiring.browser.joined_to(own_body) if wiring.browser else own_body
    hears = wiring.listens and body.sound is not None
    brain = wiring.brain or await brains.outside_brain(site)
    model_file = None if brain else brains.model_file(site)
    store = site.stack.enter_context(closing(open_memory(settings, site.notice, wiring.now)))
    may_look = body.camera and "see" not in persona.without_tools
    wanted = {
        catalogue.BRAIN: not (brain or model_file),
        catalogue.EYES: may_look and not (brain and brain.sees),
        catalogue.EARS: hears and settings.ears != "fake",
        catalogue.language(settings.language)[1]: body.sound and settings.voice != "fake",
        catalogue.MEANING: settings.recall == "meaning",
    }
    await _fetch(site, [model for model, needed in wanted.items() if needed])

    def load() -> tuple[AudioIn | None, Ears | None, Voice | None]:
        store.search("ready", 1)
        audio_in, ears = senses.load_hearing(site, persona.wake_phrase) if hears else (None, None)
        return audio_in, ears, senses.load_voice(site) if body.sound else None

    loading = asyncio.create_task(asyncio.to_thread(load))
    site.stack.push_async_callback(cancel, loading)
    brain = brain or await brains.started_embedded_brain(site, model_file)
    audio_in, ears, voice = await loading
    stage = LocalStage(body, persona, audio_in, wiring.metronome)
    stage.send(Volume(settings.volume))
    attention, diary = Attention(persona.wake_phrase), _diary(site, store, brain)
    eyes = brains.local_eyes(site) if may_look and not brain.sees else None
    tools = toolbox(site, persona, stage, eyes, diary, attention)
    repertoire = stage.repertoire.only(persona.cues)
    consolidation = _consolidation(site, store, brain, persona, own_body)
    parts = Parts(
        persona=persona,
        brain=brain,
        tools=tools,
        repertoire=repertoire,
        memory=diary,
        idle_step=consolidation.step,
        stage=stage,
        hearing=Utterances(ears, attention) if ears else None,
        voice=voice,
        new_script=partial(StreamedScript, [t.name for t in tools.specs], repertoire, persona.tics),
        now=wiring.now,
        publish=site.events.publish,
    )
    await brain.warm(parts.prompt())
    conversation = Conversation(parts)
    return Robot(conversation, persona.name, own_body, stage, diary, consolidation, site.parts)


def _persona(settings: Settings) -> Persona:
    persona = load_persona(settings.persona, settings.home / "personas")
    changes = {"wake_phrase": settings.wake_phrase or persona.wake_phrase}
    if settings.language != "en":
        language, _ = catalogue.language(settings.language)
        changes["prompt"] = f"{persona.prompt.strip()} You always speak {language}."
    return persona.model_copy(update=changes)


async def _fetch(site: Site, models: list[catalogue.Model]) -> None:
    loop, last = asyncio.get_running_loop(), None

    def tell(progress: Progress) -> None:
        nonlocal last
        event = Fetching(progress.model.name, progress.step, round(progress.fraction, 2))
        if event != last:
            last = event
            loop.call_soon_threadsafe(site.events.publish, event)

    if not all(map(site.models.has, models)):
        await in_a_daemon(partial(site.wiring.fetch, site.models, models, tell))


def _diary(site: Site, store: MemoryStore, brain: Brain) -> Diary:
    by_meaning = site.settings.recall == "meaning"
    site.parts.append(Part("recall", catalogue.MEANING.name if by_meaning else "by words alone"))
    if not store.path.exists():
        site.notice(
            "Orbi keeps what you and it say, how you sounded and facts drawn from that, never "
            f"sound or pictures, in {store.path}. `orbi memory` shows it and erases it."
        )
    recalls = site.settings.share_memories or not brains.is_remote(brain)
    if not recalls:
        site.notice(
            "This brain is outside your network, so it is not shown what Orbi remembers. "
            "To allow that, set ORBI_SHARE_MEMORIES=1."
        )
    return Diary(store, recalls, site.events.publish)


def _consolidation(
    site: Site, store: MemoryStore, brain: Brain, persona: Persona, body: Body
) -> Consolidation:
    worker: Brain | None = None if site.settings.consolidate == "never" else brain
    if site.settings.consolidate == "locally" and brains.is_remote(brain):
        worker = brains.embedded_brain(site) if site.models.has(catalogue.BRAIN) else None
        if not worker:
            site.notice(
                "Facts are not drawn from conversations, as there is no local brain to do it: run "
                f"`orbi models fetch {catalogue.BRAIN.name}`, or set ORBI_CONSOLIDATE=anywhere."
            )
    has = {
        "wheels": body.wheels,
        "a head": body.head,
        "a camera": body.camera,
        "a screen": body.screen,
    }
    parts = ", ".join(name for name, part in has.items() if part) or "no body"
    return Consolidation(
        store, worker.complete if worker else None, f"The robot {persona.name} has {parts}."
    )
