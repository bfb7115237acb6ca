"""Builds the chain of brains that the settings name, and the eyes."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from pathlib import Path

from orbi.app.adapters import adapter_label, chosen_adapter
from orbi.app.brain_names import Named, named_chain, setup
from orbi.app.wiring import Part, Site, local_time, model_store
from orbi.brains.chain import Chain
from orbi.brains.embedded import CONTEXT_TOKENS, OWN_MODEL_CONTEXT_TOKENS, EmbeddedBrain
from orbi.brains.eyes import EmbeddedEyes
from orbi.brains.ollama import OllamaBrain
from orbi.brains.providers import OLLAMA, PROVIDERS
from orbi.brains.seat import Seat, try_out
from orbi.brains.server import ServerBrain
from orbi.config import Settings
from orbi.contracts.brain import Brain, Eyes
from orbi.contracts.errors import OrbiError
from orbi.contracts.files import user_path
from orbi.fakes.brain import ScriptedBrain, read_steps
from orbi.models import catalogue

HAND_OVER_SECONDS = 0.05
"""A silent brain is left this much early, so that the next is asked by the deadline."""


@dataclass
class Plan:
    """A chain as far as it can be built before any model is fetched: all but the embedded."""

    site: Site
    names: list[Named]
    built: dict[Named, Brain] = field(default_factory=dict)
    faults: dict[Named, OrbiError] = field(default_factory=dict)

    @property
    def needs_default_model(self) -> bool:
        return Named("embedded") in self.names

    @property
    def needs_eyes(self) -> bool:
        """Nothing is downloaded for a backup that nobody asked for."""
        asked = (self.built.get(named) for named in self.names if not named.unasked)
        return not all(brain and brain.sees for brain in asked)

    async def chain(self) -> Chain:
        site = self.site
        seats = {named: self._seat(named) for named in self.names}
        chain = Chain(list(seats.values()), site.settings.share_memories, site.events.publish)
        for named, seat in seats.items():
            if seat is chain.live[0] and not seat.is_server:
                await self._start(named, seat.brain)
            if fault := self.faults.get(named):
                chain.give_up(seat, fault)
                if not chain.live:
                    raise fault
        if not site.wiring.brain:
            site.parts[:0] = [self._part(named, seat.brain) for named, seat in seats.items()]
        site.keep(chain.run())
        return chain

    async def reach_servers(self) -> None:
        await asyncio.gather(*(self._start(named, brain) for named, brain in self.built.items()))
        if len(self.faults) == len(self.names):
            raise self.faults[self.names[0]]

    async def _start(self, named: Named, brain: Brain) -> None:
        try:
            await brain.start()
        except OrbiError as error:
            self.faults[named] = error

    def _seat(self, named: Named) -> Seat:
        settings, brain = self.site.settings, self.built.get(named)
        if isinstance(brain, ServerBrain):
            far = brain.place == "outside"
            seconds = settings.first_token_seconds if far else settings.local_first_token_seconds
            return Seat(brain.name, brain, seconds - HAND_OVER_SECONDS)
        brain = brain or embedded_brain(settings, self.site.stack, named.model_file())
        return Seat(f"The {named.kind} brain", brain)

    def _part(self, named: Named, brain: Brain) -> Part:
        role = "brain" if named == self.names[0] else "next brain"
        name = brain.description if isinstance(brain, ServerBrain) else _label(named)
        if isinstance(brain, EmbeddedBrain) and brain.adapter:
            name += f" with {adapter_label(brain.adapter)}"
        if isinstance(brain, EmbeddedBrain) and brain.device:
            name += f" on {brain.device}"
        return Part(role, name, real=named.kind != "scripted")


async def plan(site: Site) -> Plan:
    """Refuse a chain that is set up wrongly, or of which nothing can be reached."""
    if site.wiring.brain:
        return Plan(site, [Named("given")], {Named("given"): site.wiring.brain})
    settings, today = site.settings, site.wiring.now().date()
    made = Plan(site, named_chain(settings))
    for named in made.names:
        if named.kind == "embedded":
            chosen_adapter(settings, named.model_file())
        else:
            made.built[named] = _not_embedded(settings, site.stack, named, today)
        if named.is_server and (retirement := setup(settings, named).retirement(today)):
            site.notice(retirement)
    await made.reach_servers()
    return made


def checks(settings: Settings) -> list[tuple[str, Callable[[], Awaitable[None]]]]:
    """Return each link's description, and a real trial of it that raises an `OrbiError`."""

    async def check(named: Named) -> None:
        async with AsyncExitStack() as stack:
            if named.kind != "embedded":
                await try_out(_not_embedded(settings, stack, named, local_time().date()))
            elif named.argument or model_store(settings).has(catalogue.BRAIN):
                await try_out(embedded_brain(settings, stack, named.model_file()))
            else:
                raise OrbiError(
                    f"Its model is not here yet: run `orbi models fetch {catalogue.BRAIN.name}`."
                )

    return [(_label(named), partial(check, named)) for named in named_chain(settings)]


def _label(named: Named) -> str:
    if named.kind == "embedded":
        return Path(named.argument).name or catalogue.BRAIN.name
    if provider := PROVIDERS.get(named.kind):
        return f"{named.argument or provider.model or 'its first model'} at {provider.title}"
    return named.kind


def _not_embedded(settings: Settings, stack: AsyncExitStack, named: Named, today: date) -> Brain:
    if named.kind == "scripted":
        return ScriptedBrain(read_steps(user_path(named.argument)) if named.argument else ())
    server = setup(settings, named)
    brain = (
        OllamaBrain(server, today, settings.ollama_context_tokens)
        if server.provider is OLLAMA
        else ServerBrain(server, today)
    )
    stack.push_async_callback(brain.close)
    return brain


def embedded_brain(
    settings: Settings, stack: AsyncExitStack, file: Path | None = None
) -> EmbeddedBrain:
    """Its engine starts when it is first used."""
    model = file or model_store(settings).path(catalogue.BRAIN) / "model.gguf"
    context = OWN_MODEL_CONTEXT_TOKENS if file else CONTEXT_TOKENS
    adapter = chosen_adapter(settings, file)
    brain = EmbeddedBrain(model, settings.cache, settings.threads, context, adapter)
    stack.push_async_callback(brain.close)
    return brain


def local_eyes(site: Site, chain: Chain) -> Eyes | None:
    """Lend the chain eyes. If no brain in it sees, return them, for `see` to answer in words."""
    if not site.models.has(catalogue.EYES):
        return None
    eyes = EmbeddedEyes(
        site.models.path(catalogue.EYES), site.settings.cache, site.settings.threads
    )
    site.stack.push_async_callback(eyes.close)
    chain.sight.eyes = eyes
    if not all(seat.brain.sees for seat in chain.seats):
        site.parts.append(Part("eyes", catalogue.EYES.name))
    return None if chain.sees else eyes
