"""Brains and eyes, by name."""

from pathlib import Path

from orbi.app.wiring import Part, Site
from orbi.brains.embedded import CONTEXT_TOKENS, OWN_MODEL_CONTEXT_TOKENS, EmbeddedBrain
from orbi.brains.eyes import EmbeddedEyes
from orbi.brains.server import ServerBrain
from orbi.contracts.brain import Brain, Eyes
from orbi.contracts.errors import OrbiError
from orbi.contracts.files import user_path
from orbi.fakes.brain import ScriptedBrain, read_steps
from orbi.models import catalogue

OPENAI_URL = "https://api.openai.com/v1"


async def outside_brain(site: Site) -> Brain | None:
    """Return the brain that the settings name, unless that is the embedded one."""
    settings = site.settings
    name, _, argument = settings.brain.partition(":")
    token = settings.llm_api_token.get_secret_value()
    if name == "scripted":
        site.parts.append(Part("brain", "scripted", real=False))
        return ScriptedBrain(read_steps(user_path(argument)) if argument else ())
    if settings.brain in ("server", "auto") and (settings.llm_base_url or token):
        url = str(settings.llm_base_url or OPENAI_URL)
        brain = ServerBrain(url, token, settings.llm_model_id, settings.llm_vision)
        site.stack.push_async_callback(brain.close)
        await brain.start()
        site.parts.append(Part("brain", brain.description))
        return brain
    if settings.brain == "server":
        raise OrbiError("The brain 'server' has no address: set LLM_BASE_URL.")
    if name == "embedded" or settings.brain == "auto":
        return None
    raise OrbiError(
        f"There is no brain {settings.brain!r}: "
        "choose from auto, embedded, embedded:FILE.gguf, server, scripted, scripted:FILE."
    )


def is_remote(brain: Brain | None) -> bool:
    """Whether it is outside the local network."""
    return isinstance(brain, ServerBrain) and not brain.is_local


def model_file(site: Site) -> Path | None:
    argument = site.settings.brain.partition(":")[2]
    path = user_path(argument)
    if argument and not path.is_file():
        raise OrbiError(f"There is no model file {path}: give the path of a GGUF file.")
    return path if argument else None


def embedded_brain(site: Site, file: Path | None = None) -> EmbeddedBrain:
    """Its engine starts when it is first used."""
    model = file or site.models.path(catalogue.BRAIN) / "model.gguf"
    context = OWN_MODEL_CONTEXT_TOKENS if file else CONTEXT_TOKENS
    brain = EmbeddedBrain(model, site.settings.cache, site.settings.threads, context)
    site.stack.push_async_callback(brain.close)
    return brain


async def started_embedded_brain(site: Site, file: Path | None) -> Brain:
    brain = embedded_brain(site, file)
    await brain.start()
    name = file.name if file else catalogue.BRAIN.name
    site.parts.insert(0, Part("brain", f"{name} on {brain.device}"))
    return brain


def local_eyes(site: Site) -> Eyes:
    eyes = EmbeddedEyes(
        site.models.path(catalogue.EYES), site.settings.cache, site.settings.threads
    )
    site.stack.push_async_callback(eyes.close)
    site.parts.append(Part("eyes", catalogue.EYES.name))
    return eyes
