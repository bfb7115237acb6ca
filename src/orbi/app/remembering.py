"""One robot's use of the memory, and which brain may see it."""

from collections.abc import Awaitable, Callable
from functools import partial

from orbi.app import brains
from orbi.app.wiring import Part, Site
from orbi.brains.chain import Chain
from orbi.contracts.body import Body
from orbi.contracts.brain import Chore
from orbi.contracts.persona import Persona
from orbi.memory.consolidation import Consolidation
from orbi.memory.diary import Diary
from orbi.memory.store import MemoryStore
from orbi.models import catalogue


def diary(site: Site, store: MemoryStore, chain: Chain) -> Diary:
    by_meaning = site.settings.recall == "meaning"
    site.parts.append(Part("recall", catalogue.MEANING.name if by_meaning else "by words alone"))
    if not store.path.exists():
        site.notice(
            "Orbi keeps what you and it say, how you sounded and facts drawn from that, never "
            f"sound or pictures, in {store.path}. `orbi memory` shows it and erases it."
        )
    untrusted = [seat for seat in chain.seats if not chain.trusts(seat)]
    for seat in untrusted:
        site.notice(
            f"{seat.name} is outside your network, so it is not shown what Orbi remembers. "
            "To allow that, tick it in the console's settings, or set ORBI_SHARE_MEMORIES=1."
        )

    def confides() -> bool:
        return all(map(chain.trusts, chain.live[:1]))

    return Diary(store, len(untrusted) < len(chain.seats), confides, site.events.publish)


def consolidation(
    site: Site, store: MemoryStore, chain: Chain, persona: Persona, body: Body
) -> Consolidation:
    has = {
        "wheels": body.wheels,
        "a head": body.head or body.neck,
        "a camera": body.camera,
        "a screen": body.screen,
    }
    parts = ", ".join(name for name, part in has.items() if part) or "no body"
    return Consolidation(store, _worker(site, chain), f"The robot {persona.name} has {parts}.")


def _worker(site: Site, chain: Chain) -> Callable[[Chore], Awaitable[str]] | None:
    where = site.settings.consolidate
    if where == "never":
        return None
    if where == "anywhere" or any(seat.brain.place != "outside" for seat in chain.seats):
        return partial(chain.complete, locally=where == "locally")
    if site.models.has(catalogue.BRAIN):
        return brains.embedded_brain(site.settings, site.stack).complete
    site.notice(
        "Facts are not drawn from conversations, as there is no local brain to do it: run "
        f"`orbi models fetch {catalogue.BRAIN.name}`, or set ORBI_CONSOLIDATE=anywhere."
    )
    return None
