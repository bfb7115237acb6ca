"""The one place where settings become real parts, or fakes. Heavy imports wait until needed."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path

from orbi.bodies.pictures import PictureFile
from orbi.bodies.sim import SimulatedRobot
from orbi.bodies.webcam import Webcam
from orbi.brains.embedded import CONTEXT_TOKENS, OWN_MODEL_CONTEXT_TOKENS, EmbeddedBrain
from orbi.brains.eyes import EmbeddedEyes
from orbi.brains.server import ServerBrain, is_local
from orbi.config import Settings
from orbi.contracts.body import Body, Sound
from orbi.contracts.brain import Brain, Eyes
from orbi.contracts.errors import OrbiError
from orbi.contracts.events import Events, Notice
from orbi.contracts.files import nearest, user_path
from orbi.contracts.hearing import Ears, EchoCanceller, VoiceDetector
from orbi.contracts.persona import Persona
from orbi.contracts.speech import Voice
from orbi.contracts.tasks import cancel
from orbi.contracts.tools import Tool
from orbi.fakes.brain import ScriptedBrain, read_steps
from orbi.fakes.sound import FakeCanceller, FakeDetector, FakeEars, FakeVoice
from orbi.hearing.utterances import Utterances
from orbi.hearing.wake import Attention
from orbi.memory.store import MemoryStore
from orbi.mind.conversation import Conversation
from orbi.mind.parts import Parts
from orbi.models import catalogue
from orbi.models.store import ModelStore
from orbi.personas.loader import load_persona
from orbi.speech.script import StreamedScript
from orbi.stage.local import LocalStage
from orbi.tools.body import body_tools
from orbi.tools.conversation import end_conversation_tool
from orbi.tools.memory import recall_tool, remember_tool
from orbi.tools.registry import Registry

OPENAI_URL = "https://api.openai.com/v1"
Fetch = Callable[[ModelStore, Sequence[catalogue.Model]], None]


def model_store(settings: Settings) -> ModelStore:
    return ModelStore(settings.cache / "models", str(settings.hf_endpoint))


def _fetch_quietly(store: ModelStore, models: Sequence[catalogue.Model]) -> None:
    store.fetch(models, lambda _: None)


@dataclass(frozen=True)
class Wiring:
    """What a command, or a test, decides beyond the settings."""

    default_bodies: tuple[str, ...] = ("sim",)
    listens: bool = True
    sound: Sound | None = None
    """Takes the place of any body's microphone and speaker."""
    brain: Brain | None = None
    """Takes the place of the one that the settings name."""
    fetch: Fetch = _fetch_quietly
    now: Callable[[], datetime] = lambda: datetime.now().astimezone()


@dataclass(frozen=True)
class Robot:
    conversation: Conversation
    name: str
    body: Body
    description: str
    """Which part runs where."""


@asynccontextmanager
async def open_robot(settings: Settings, events: Events, wiring: Wiring) -> AsyncIterator[Robot]:
    """Build a robot and run it, warm and ready, for as long as the block lasts."""
    async with AsyncExitStack() as stack:
        builder = _Builder(settings, events, wiring, stack)
        parts, body = await builder.build()
        conversation = Conversation(parts)
        tasks = await stack.enter_async_context(asyncio.TaskGroup())
        stack.push_async_callback(cancel, tasks.create_task(conversation.run()))
        await asyncio.sleep(0)
        yield Robot(conversation, parts.persona.name, body, "; ".join(builder.described))


class _Builder:
    def __init__(
        self, settings: Settings, events: Events, wiring: Wiring, stack: AsyncExitStack
    ) -> None:
        self.described: list[str] = []
        self._settings = settings
        self._events = events
        self._wiring = wiring
        self._stack = stack
        self._store = model_store(settings)

    async def build(self) -> tuple[Parts, Body]:
        """Whatever can be refused quickly is, before anything is downloaded or loaded."""
        settings, wiring = self._settings, self._wiring
        persona = self._persona()
        body = Body.joined(map(self._body, settings.body or wiring.default_bodies))
        body = replace(body, sound=wiring.sound or body.sound)
        hears = wiring.listens and body.sound is not None
        brain = wiring.brain or await self._outside_brain()
        model_file = None if brain else self._model_file()
        memory = self._memory()
        wanted = {
            catalogue.BRAIN: not (brain or model_file),
            catalogue.EYES: body.camera and not (brain and brain.sees),
            catalogue.EARS: hears and settings.ears != "fake",
            catalogue.language(settings.language)[1]: body.sound and settings.voice != "fake",
        }
        wiring.fetch(self._store, [model for model, needed in wanted.items() if needed])

        loading = asyncio.create_task(
            asyncio.to_thread(self._senses, persona, hears, bool(body.sound))
        )
        self._stack.push_async_callback(cancel, loading)
        recalls = (
            settings.share_memories or not isinstance(brain, ServerBrain) or is_local(self._url)
        )
        brain = brain or await self._embedded_brain(model_file)
        senses = await loading
        attention = Attention(persona.wake_phrase)
        stage = LocalStage(
            body, senses.detector, None if settings.half_duplex else senses.canceller
        )
        tools = body_tools(stage, None if brain.sees or not body.camera else self._eyes())
        tools += [remember_tool(memory), *[recall_tool(memory)] * recalls]
        tools.append(end_conversation_tool(attention.close))
        tools = _allowed(persona, tools)
        if not memory.path.exists():
            self._notice(f"Orbi keeps your words, never sound or pictures, in {memory.path}.")
        if not recalls:
            self._notice(
                "This brain is outside your network, so it is not shown what Orbi remembers. "
                "To allow that, set ORBI_SHARE_MEMORIES=1."
            )
        parts = Parts(
            persona=persona,
            brain=brain,
            tools=Registry(tools),
            memory=memory,
            recalls=recalls,
            stage=stage,
            hearing=Utterances(senses.ears, attention) if senses.ears else None,
            voice=senses.voice,
            new_script=partial(StreamedScript, [tool.spec.name for tool in tools]),
            now=wiring.now,
            publish=self._events.publish,
        )
        await brain.warm(parts.prompt())
        return parts, body

    def _persona(self) -> Persona:
        settings = self._settings
        persona = load_persona(settings.persona, settings.home / "personas")
        changes = {"wake_phrase": settings.wake_phrase or persona.wake_phrase}
        if settings.language != "en":
            language, _ = catalogue.language(settings.language)
            changes["prompt"] = f"{persona.prompt.strip()} You always speak {language}."
        return persona.model_copy(update=changes)

    def _notice(self, message: str) -> None:
        self._events.publish(Notice(message))

    def _body(self, choice: str) -> Body:
        name, _, argument = choice.partition(":")
        if name == "sim":
            robot = SimulatedRobot()
            camera = PictureFile(user_path(argument)) if argument else robot
            return Body(wheels=robot, head=robot, camera=camera)
        if choice == "host":
            webcam = Webcam(self._settings.camera)
            sound = self._wiring.sound or self._sound_card()
            return Body(sound=sound, camera=webcam if webcam.present else None)
        raise OrbiError(f"There is no body {choice!r}: choose from host, sim, sim:PICTURE.")

    def _sound_card(self) -> Sound | None:
        from orbi.bodies.sound_card import NoPortAudio, SoundCard, port_audio

        try:
            names = self._settings.microphone, self._settings.speaker
            return SoundCard(port_audio(), *names, self._wiring.listens)
        except NoPortAudio as error:
            self._notice(f"{error} Typing still works.")
            return None

    def _memory(self) -> MemoryStore:
        path = self._settings.home / "memory.jsonl"
        store = MemoryStore(path, self._wiring.now, self._notice)
        return self._stack.enter_context(closing(store))

    @property
    def _url(self) -> str:
        return str(self._settings.llm_base_url or OPENAI_URL)

    async def _outside_brain(self) -> Brain | None:
        """Return the brain that the settings name, unless that is the embedded one."""
        settings = self._settings
        name, _, argument = settings.brain.partition(":")
        token = settings.llm_api_token.get_secret_value()
        has_server = bool(settings.llm_base_url or token)
        if name == "scripted":
            self.described.append("brain: scripted (a fake)")
            return ScriptedBrain(read_steps(user_path(argument)) if argument else ())
        if settings.brain in ("server", "auto") and has_server:
            brain = ServerBrain(self._url, token, settings.llm_model_id, settings.llm_vision)
            self._stack.push_async_callback(brain.close)
            await brain.start()
            self.described.append(f"brain: {brain.description}")
            return brain
        if settings.brain == "server":
            raise OrbiError("The brain 'server' has no address: set LLM_BASE_URL.")
        if name == "embedded" or settings.brain == "auto":
            return None
        raise OrbiError(
            f"There is no brain {settings.brain!r}: "
            "choose from auto, embedded, embedded:FILE.gguf, server, scripted, scripted:FILE."
        )

    def _model_file(self) -> Path | None:
        argument = self._settings.brain.partition(":")[2]
        path = user_path(argument)
        if argument and not path.is_file():
            raise OrbiError(f"There is no model file {path}: give the path of a GGUF file.")
        return path if argument else None

    async def _embedded_brain(self, file: Path | None) -> Brain:
        model = file or self._store.path(catalogue.BRAIN) / "model.gguf"
        context = OWN_MODEL_CONTEXT_TOKENS if file else CONTEXT_TOKENS
        brain = EmbeddedBrain(model, self._settings.cache, self._settings.threads, context)
        self._stack.push_async_callback(brain.close)
        await brain.start()
        name = file.name if file else catalogue.BRAIN.name
        self.described.insert(0, f"brain: {name} on {brain.device}")
        return brain

    def _eyes(self) -> Eyes:
        folder = self._store.path(catalogue.EYES)
        eyes = EmbeddedEyes(folder, self._settings.cache, self._settings.threads)
        self._stack.push_async_callback(eyes.close)
        self.described.append(f"eyes: {catalogue.EYES.name}")
        return eyes

    def _senses(self, persona: Persona, hears: bool, speaks: bool) -> "_Senses":
        senses = self._ears(persona.wake_phrase) if hears else _Senses()
        return replace(senses, voice=self._voice() if speaks else None)

    def _ears(self, hint: str | None) -> "_Senses":
        settings = self._settings
        if settings.ears == "fake":
            self.described.append("ears: a fake")
            return _Senses(FakeDetector(), FakeCanceller(), FakeEars())
        import pywebrtc_audio

        from orbi.hearing.whisper import WhisperEars, has_gpu
        from orbi.stage.silero import SileroDetector

        folder = self._store.path(catalogue.EARS)
        load = partial(WhisperEars, folder, settings.threads, settings.language, hint)
        ears, device = None, "CPU"
        if has_gpu():
            try:
                ears, device = load("cuda"), "the GPU"
            except RuntimeError as error:
                device = f"CPU, as the GPU refused ({error}; see docs/models.md)"
        self.described.append(f"ears: {catalogue.EARS.name} on {device}")
        return _Senses(SileroDetector(), pywebrtc_audio.EchoCanceller(), ears or load("cpu"))

    def _voice(self) -> Voice:
        if self._settings.voice == "fake":
            self.described.append("voice: a fake")
            return FakeVoice()
        from orbi.speech.piper import Piper

        _, model = catalogue.language(self._settings.language)
        self.described.append(f"voice: {model.name} on CPU")
        return Piper(self._store.path(model) / f"{model.name}.onnx", self._settings.threads)


def _allowed(persona: Persona, tools: list[Tool]) -> list[Tool]:
    """A persona may name a tool that this body lacks, but not a near miss for one that it has."""
    names = [tool.spec.name for tool in tools]
    for name in persona.tools or ():
        if name not in names and (meant := nearest(name, names)):
            raise OrbiError(f"{persona.name}'s tools include {name!r}: did you mean {meant!r}?")
    return [tool for tool in tools if persona.tools is None or tool.spec.name in persona.tools]


@dataclass(frozen=True)
class _Senses:
    detector: VoiceDetector | None = None
    canceller: EchoCanceller | None = None
    ears: Ears | None = None
    voice: Voice | None = None
