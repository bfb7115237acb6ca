"""Hardware that comes and goes, and the limits on real wheels."""

import asyncio
import os
import re
import tomllib
from pathlib import Path

import pytest
from programs import FAKES, events, run
from rig import FORWARD, in_virtual_time, robot

from orbi.bodies.sim import SimulatedRobot
from orbi.bodies.webcam import Webcam
from orbi.brains.compact import CompactDialect
from orbi.brains.native import NativeDialect
from orbi.contracts.body import Body
from orbi.contracts.errors import OrbiError
from orbi.contracts.stage import Halt, OnFloor
from orbi.contracts.tools import Tool, ToolResult, ToolSpec
from orbi.fakes.brain import Step


class Plug:
    def __init__(self, name, body, is_in=False):
        self.name, self.joining, self.is_in = name, body, is_in
        self.body = Body(drivers=(self.connect,))

    async def connect(self, port):
        if not self.is_in:
            raise OrbiError(f"{self.name} is off: switch it on.")
        with port.joined(self.name, self.joining):
            while self.is_in:
                await asyncio.sleep(0.1)

    async def set(self, is_in):
        self.is_in = is_in
        await asyncio.sleep(1)


def tool(name, description="Switch it.", answer="Done."):
    async def call():
        return ToolResult(answer)

    return Tool(ToolSpec(name, description, {"type": "object", "properties": {}}), call)


def rover():
    wheels = SimulatedRobot()
    wheels.may_fall = True
    return Body(wheels=wheels)


@in_virtual_time
async def test_a_body_that_is_off_at_first_joins_later_with_its_tools_once_each():
    sim = SimulatedRobot()
    plug = Plug("The rover", Body(wheels=sim, head=sim, tools=(tool("honk"),)))
    async with robot(bodies=[plug.body]) as rig:
        await asyncio.sleep(5)
        await rig.turn("Hello.")
        assert rig.texts("said") == ["You said: Hello."]
        assert [n.message for n in rig.of("notice")].count("The rover is off: switch it on.") == 1
        opening = rig.brain.prompts[-1].tools
        for is_in in (True, False, True):
            await plug.set(is_in)
            await rig.turn("And now?")
            counts = [rig.tool_names().count(name) for name in ("move", "look_at_angle", "honk")]
            assert (counts, rig.brain.prompts[-1].tools) == ([is_in] * 3, opening)
        assert CompactDialect().transcript(rig.brain.prompts[-1]).count("honk(") == 1
        assert "The rover is connected." in rig.notes()

        await asyncio.sleep(40)
        rig.brain.steps.append(Step(say="[sad] Oh."))
        await rig.turn("Later.")
        settled = [spec.name for spec in rig.brain.prompts[-1].tools]
        assert ("move" in settled, "honk" in settled, rig.of("cue")[0].cue) == (True, False, "sad")


@in_virtual_time
async def test_of_sixty_tools_the_last_is_offered_and_called_and_the_prompt_stays_small():
    relays = tuple(
        tool(f"relay_{n}", f"Click relay number {n}. " + "Mind. " * 200) for n in range(59)
    )
    board = Plug("The board", Body(tools=(*relays, tool("sprinkler", "Water the lawn."))), True)
    async with robot("Hi.", Step(calls={"sprinkler": {}}), "Done.", bodies=[board.body]) as rig:
        await rig.turn("Hello.")
        bare = len(CompactDialect().transcript(rig.brain.prompts[-1]))
        await rig.turn("Please water the lawn.")
        assert ("sprinkler" in rig.tool_names(), rig.results()) == (True, ["Done."])
        for n in range(59):
            await rig.turn(f"Click relay {n}.")
            prompt = rig.brain.prompts[-1]
            assert f"relay_{n}" in rig.tool_names()
            assert len(CompactDialect().transcript(prompt)) < bare + 3500
            assert len(NativeDialect().request(prompt)["tools"]) <= 32


@in_virtual_time
async def test_devices_cannot_take_each_others_names_or_the_robots():
    names = ("lamp", "remember", "self.lamp on")
    plugs = [
        Plug(room, Body(tools=tuple(tool(name, answer=room) for name in names)), True)
        for room in ("Hall", "Den")
    ]
    calls = {"lamp": {}, "den_lamp": {}, "remember": {"fact": "Owls hoot."}}
    async with robot(Step(calls=calls), "Done.", bodies=[plug.body for plug in plugs]) as rig:
        await rig.turn("Lights.")
    offered = [spec.name for spec in rig.brain.prompts[-1].present]
    assert rig.results() == ["Hall", "Den", "Saved."]
    assert len(set(offered)) == len(offered) and all(map(re.compile(r"[\w-]+").fullmatch, offered))


@in_virtual_time
async def test_a_camera_that_is_plugged_in_later_becomes_see(tmp_path):
    device = tmp_path / "video"
    async with robot(bodies=[Body(drivers=(Webcam(str(device)).stay_joined,))]) as rig:
        for change, sees in ((bool, False), (device.touch, True), (device.unlink, False)):
            change()
            await asyncio.sleep(2)
            await rig.turn("Look.")
            assert ("see" in rig.tool_names()) == sees


@in_virtual_time
async def test_a_driver_that_crashes_is_reported_once_and_run_again():
    attempts = []

    async def faulty(_port):
        attempts.append(1)
        raise ZeroDivisionError

    async with robot(bodies=[Body(drivers=(faulty,))]) as rig:
        await asyncio.sleep(5)
        await rig.turn("Hello.")
    assert len(attempts) > 5 and rig.texts("said")
    assert sum("ZeroDivisionError" in notice.message for notice in rig.of("notice")) == 1


@in_virtual_time
async def test_a_head_that_joins_during_the_emergency_stop_stays_where_it_is():
    sim = SimulatedRobot()
    sim.posture = found = sim.posture._replace(yaw=40)
    plug = Plug("The head", Body(head=sim))
    async with robot(bodies=[plug.body]) as rig:
        rig.robot.stage.send(Halt(True))
        await plug.set(True)
        assert sim.posture == found
        rig.robot.stage.send(Halt(False))
        await asyncio.sleep(2)
        assert abs(sim.posture.yaw) < 5


@in_virtual_time
async def test_wheels_with_no_cliff_sensor_are_locked_until_the_owner_speaks():
    async with robot(*[Step(calls=FORWARD), "Well."] * 2, bodies=[rover()]) as rig:
        await rig.turn("Come.")
        assert (rig.pose.x, "locked" in rig.results()[0]) == (0, True)
        rig.robot.stage.send(OnFloor(True))
        await rig.turn("Come.")
        assert rig.results()[1] == "Moved forward 80 cm."


@in_virtual_time
async def test_a_turn_has_ten_seconds_of_driving():
    spin = Step(calls={"move": {"direction": "left", "amount": 360}})
    async with robot(*[spin] * 5, "Dizzy.", spin, "Ok.", bodies=[rover()], on_floor=True) as rig:
        await rig.turn("Spin and spin.")
        assert rig.pose.heading == pytest.approx(10 * 120 % 360, abs=6)
        await rig.turn("Again.")
    assert "stopped partway" in rig.results()[3] and "Did not move" in rig.results()[4]
    assert rig.results()[5] == "Turned left 360 degrees."


@in_virtual_time
async def test_in_half_duplex_it_drives_in_silence_and_so_hears_stop():
    step = Step(say="I am on my way over to you, at once, here I come.", calls=FORWARD)
    async with robot(step, "Stopped.", half_duplex=True) as rig:
        await rig.type("Come.")
        while not rig.pose.x:
            await asyncio.sleep(0.02)
        assert rig.texts("said") == [step.say]
        await rig.spoken_turn("Stop.")
    assert rig.texts("heard")[-1] == "Stop." and rig.pose.x < 60


def test_the_body_in_the_docs_is_found_by_its_entry_point():
    page = (Path(__file__).parents[2] / "docs/bodies.md").read_text()
    code, project = re.findall(r"```(?:python|toml)\n(.*?)```", page, re.DOTALL)
    [(group, points)] = tomllib.loads(project)["project"]["entry-points"].items()
    info = Path("site/orbi_printer-1.dist-info")
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Name: orbi-printer\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[{group}]\nprinter = {points['printer']}\n")
    Path("site/orbi_printer.py").write_text(code)
    Path("steps.toml").write_text('[[steps]]\ncalls.print_note.text = "Buy milk"')
    Path("paper").touch()
    path = os.pathsep.join(["site", os.environ.get("PYTHONPATH", "")])
    flags = "--body", "printer:paper", "--brain", "scripted:steps.toml", "--json"
    done = run("chat", *flags, typed="Print it.", PYTHONPATH=path, **FAKES)
    assert (events(done.stdout, "tool")[0]["result"], done.returncode) == ("Printed.", 0)
    assert Path("paper").read_text() == "Buy milk\n"
