"""A robot's tools, whoever supplies them, as its persona allows."""

from collections.abc import Iterable, Sequence
from itertools import chain

from orbi.app.browsing import Browsing
from orbi.app.wiring import Site
from orbi.contracts.brain import Brain, Eyes
from orbi.contracts.errors import OrbiError
from orbi.contracts.files import nearest
from orbi.contracts.persona import Persona
from orbi.contracts.stage import Dismiss, Stage
from orbi.contracts.tools import OWN_TOOLS, Tool, ToolSpec
from orbi.hearing.wake import Attention
from orbi.memory.diary import Diary
from orbi.tools.body import BodyTools
from orbi.tools.conversation import end_conversation_tool
from orbi.tools.memory import memory_tools
from orbi.tools.reading import Reading
from orbi.tools.registry import Registry
from orbi.workshop.learned import SOURCE as LEARNED
from orbi.workshop.shop import Workshop

WEB = "web"


def toolbox(
    site: Site,
    persona: Persona,
    stage: Stage,
    brain: Brain,
    eyes: Eyes | None,
    diary: Diary,
    attention: Attention,
    sources: Sequence[Iterable[Tool]],
    workshop: Workshop,
) -> Registry:
    """Each of `sources` is gone through afresh whenever the tools are asked for."""

    def dismiss() -> None:
        attention.close()
        stage.send(Dismiss())

    browsing = Browsing(site)
    reading = Reading(brain, eyes, "see" not in persona.without_tools, browsing.stems)
    body_tools = BodyTools(stage, browsing.fetch_jpeg)
    lasting = [
        *memory_tools(diary, diary.recalls, persona.curiosity is not None),
        *browsing.tools(reading),
        end_conversation_tool(dismiss),
    ]

    def allowed(tools: Iterable[Tool]) -> list[Tool]:
        had = (site.wiring.stand_in(tool) for tool in tools if allows(persona, tool.spec))
        return [browsing.watched(reading.fitted(tool)) for tool in had]

    def present() -> list[Tool]:
        others = allowed(chain(body_tools, lasting, *sources))
        return others + allowed(workshop.tools([tool.spec for tool in others]))

    names = [tool.spec.name for tool in body_tools]
    _check_names(persona, [*names, *OWN_TOOLS, *site.settings.mcp, WEB, LEARNED])
    site.parts.extend(browsing.parts([t.spec.name for t in lasting if allows(persona, t.spec)]))
    return Registry(present)


def allows(persona: Persona, tool: ToolSpec) -> bool:
    """A persona names a tool, the server or device that supplies it, or all that read the web."""
    names = {tool.name, tool.source, WEB * tool.reads_web} - {""}
    wanted = persona.tools is None or not names.isdisjoint(persona.tools)
    return wanted and names.isdisjoint(persona.without_tools)


def _check_names(persona: Persona, names: list[str]) -> None:
    """A persona may name a tool that is yet to come, but not a near miss for a known one."""
    for name in (*(persona.tools or ()), *persona.without_tools):
        if name not in names and (meant := nearest(name, names)):
            raise OrbiError(f"{persona.name}'s tools include {name!r}: did you mean {meant!r}?")
