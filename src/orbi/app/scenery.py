"""The made-up world of one case: a simulated body, and answers that take no time."""

import asyncio
from dataclasses import replace
from functools import partial
from typing import Any, cast

from orbi.app.wiring import Wiring
from orbi.bodies.serial.description import read_description
from orbi.bodies.serial.link import Link
from orbi.bodies.serial.tools import device_tools
from orbi.bodies.sim import SimulatedRobot
from orbi.contracts.audio import SPEAKING_RATE
from orbi.contracts.body import Body
from orbi.contracts.capabilities import SoundPort, Travel
from orbi.contracts.errors import OrbiError
from orbi.contracts.files import nearest
from orbi.contracts.tools import OWN_TOOLS, Tool, ToolResult, ToolSpec
from orbi.evaluation.cases import Case
from orbi.stage.metronome import Tick
from orbi.workshop.shop import STARTED

USUAL_RESULTS = {
    "see": "A room with a table and a chair.",
    "web_search": "No results.",
    "fetch_url": "The page is empty.",
    "show_image": "Shown.",
    "write_tool": STARTED.text,
}
"""These tools never really run, nor do a device's. The rest do, unless a case has their result."""
DONE = "Done."
SPEAKER_TICK_SECONDS = 0.02
SPEAKER_TICK_SAMPLES = SPEAKING_RATE


class _Wheels:
    may_fall = False

    async def drive(self, centimetres: float) -> Travel:
        return Travel(centimetres)

    async def turn(self, degrees: float) -> Travel:
        return Travel(degrees)


class _Speaker:
    """Plays far faster than real time."""

    is_away = False

    async def run(self, port: SoundPort) -> None:
        while True:
            await asyncio.sleep(SPEAKER_TICK_SECONDS)
            port.play(SPEAKER_TICK_SAMPLES)


def scenery(case: Case) -> Wiring:
    sim, guests = SimulatedRobot(), guest_tools(case)
    results = USUAL_RESULTS | case.results

    def stand_in(tool: Tool) -> Tool:
        return _canned(tool.spec, results[name]) if (name := tool.spec.name) in results else tool

    body = Body(wheels=_Wheels(), head=sim, direction=sim, camera=sim, screen=sim, tools=guests)
    return Wiring(
        bodies=[body], listens=False, sound=_Speaker(), metronome=_never, stand_in=stand_in
    )


def guest_tools(case: Case) -> tuple[Tool, ...]:
    """Return those that a case brings. One that names a tool which no robot has is refused."""
    where = f'the case "{case.user}"'
    specs = [ToolSpec(f.name, f.description, f.parameters, source="server") for f in case.functions]
    if case.device is not None:
        device = read_description(where, case.device)
        described = device_tools(cast(Link, None), device)  # their calls are never made
        specs += [replace(tool.spec, source=device.name) for tool in described]
    known = OWN_TOOLS | {spec.name for spec in specs}
    earlier = (name for turn in case.earlier for name in turn.calls)
    for name in sorted({*case.tool_names, *case.results, *earlier} - known):
        fix = (
            f"did you mean {meant}?" if (meant := nearest(name, known)) else "describe its device."
        )
        raise OrbiError(f"There is no tool {name!r}, which {where} names: {fix}")
    return tuple(_canned(spec, DONE) for spec in specs)


def _canned(spec: ToolSpec, text: str) -> Tool:
    return Tool(spec, partial(_answer, text))


async def _answer(text: str, /, **arguments: Any) -> ToolResult:
    return ToolResult(text)


async def _never(tick: Tick) -> None:
    """Nobody watches the joints."""
    await asyncio.Future()
