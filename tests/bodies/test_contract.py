"""What every body owes, through its real wire protocol, judged at the hardware's end."""

import asyncio
import io
import math
import sys
from collections.abc import Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import boards
import cv2
import numpy as np
import pytest
from jsonschema import Draft202012Validator
from PIL import Image
from reachy_daemon import ask, reachy_daemon
from rig import robot, until

from orbi.contracts.stage import Halt
from orbi.contracts.tools import ToolCall
from orbi.fakes.brain import Step
from orbi.fakes.jibo import EmulatedJibo

SCREEN = {"show_text", "show_image", "show_eye"}
HEAD = {"look_at_angle", "sleep"}
TOOLS = {
    "host": {"see"},
    "sim": {"see", "move", *HEAD, *SCREEN},
    "rover": {"move", *HEAD},
    "original rover": {"move"},
    "reachy": HEAD,
    "jibo": {"see", "set_volume", *HEAD, *SCREEN},
}
"""With no sound card, and without Pollen's SDK. Their own tests cover those."""


def having(tool):
    return pytest.mark.parametrize("kind", [kind for kind in TOOLS if tool in TOOLS[kind]])


@dataclass
class Hardware:
    settings: dict
    yaw: Callable = None
    is_driving: Callable = None
    screen: Callable = None


@pytest.fixture(scope="module")
def daemon():
    with reachy_daemon() as address:
        yield address


@asynccontextmanager
async def hardware_of(kind, request):
    if kind == "host":
        video = cv2.VideoWriter("room.avi", cv2.VideoWriter.fourcc(*"MJPG"), 10, (1280, 960))
        video.write(np.full((960, 1280, 3), 99, np.uint8))
        video.release()
        request.getfixturevalue("monkeypatch").setattr(
            "orbi.app.bodies._sound_card", lambda _: None
        )
        yield Hardware({"body": "host", "camera": str(Path("room.avi").absolute())})
    elif kind == "sim":
        yield Hardware({"body": "sim"})
    elif kind == "jibo":
        async with EmulatedJibo() as jibo:
            yield Hardware(
                {"body": f"jibo:{jibo.address}"},
                yaw=lambda: jibo.hardware.yaw,
                screen=lambda: "".join(jibo.of("screen")[-1:]),
            )
        assert not jibo.of("fault")
    elif kind == "reachy":
        request.getfixturevalue("monkeypatch").setitem(sys.modules, "reachy_mini", None)
        address = request.getfixturevalue("daemon")
        yield Hardware(
            {"body": f"reachy:{address}"},
            yaw=lambda: math.degrees(ask(address, "state/present_head_pose")["yaw"]),
        )
    else:
        with boards.board(boards.ROVER if kind == "rover" else boards.original_firmware()) as board:
            yield Hardware(
                {"body": f"serial:{board.path}", "original_rover": "board", "on_floor": True},
                yaw=lambda: (board.pins.get(boards.PAN_PIN, 1_500_000) - 1_500_000) * 90 / 1e6,
                is_driving=lambda: bool(board.way),
            )


def watch_the_simulation(hardware, sim):
    poses = [sim.pose]

    def is_driving():
        poses.append(sim.pose)
        return poses[-1] != poses[-min(len(poses), 20)]

    hardware.yaw, hardware.is_driving = lambda: sim.posture.yaw, is_driving
    hardware.screen = lambda: sim.view.text or sim.view.kind


@pytest.fixture
def running(kind, request):
    @asynccontextmanager
    async def running(*steps, **settings):
        async with (
            hardware_of(kind, request) as hardware,
            robot(*steps, sound=False, **hardware.settings, **settings) as rig,
        ):
            await until(lambda: rig.robot.stage.tools)
            if kind == "sim":
                watch_the_simulation(hardware, rig.robot.body.wheels)
            yield rig, hardware

    return running


def call(rig, name, **arguments):
    return asyncio.create_task(rig.robot.stage.call(ToolCall("", name, arguments)))


@pytest.mark.parametrize("kind", TOOLS)
async def test_one_conversation_with_each_persona(kind, running):
    uses = {
        "see": {"question": "What is there?"},
        "move": {"direction": "forward", "amount": 5},
        "look_at_angle": {"yaw": 10, "pitch": 5},
        "show_text": {"text": "Hello"},
        "set_volume": {"level": 0.5},
        "remember": {"fact": "Owls hoot."},
    }
    for persona in ("orbi", "rocky", "jibo", "plain"):
        lacks = {"see", "show_image"} if persona == "rocky" else set()
        calls = {name: uses[name] for name in uses if name in {*TOOLS[kind], "remember"} - lacks}
        steps = (
            "[happy] Hello there.",
            Step(say="<anim cat='yes'/> One moment.", calls=calls),
            "All done.",
            Step(say="Goodbye.", calls={"end_conversation": {}}),
        )
        async with running(*steps, persona=persona) as (rig, _):
            await until(lambda rig=rig: {t.name for t in rig.robot.stage.tools} == TOOLS[kind])
            for words in ("Hello.", "Owls hoot. Show me what you can do.", "Bye."):
                await rig.turn(words)
        assert rig.texts("said")[:3] == ["Hello there.", "One moment.", "All done."]
        assert [event.name for event in rig.of("tool")] == [*calls, "end_conversation"]
        assert not rig.of("error") and not [text for text in rig.results() if "Error" in text]
        emotes = "sleep" in TOOLS[kind] and persona != "plain"
        assert [event.cue for event in rig.of("cue")] == ["happy", "yes"] * emotes
        offered = rig.tool_names()
        assert len(set(offered)) == len(offered)
        assert set(offered) & set().union(*TOOLS.values()) == TOOLS[kind] - lacks
        for spec in rig.brain.prompts[-1].known:
            Draft202012Validator.check_schema(spec.parameters)


@having("move")
async def test_wheels_go_as_far_as_asked_and_stop_when_cancelled_or_halted(kind, running):
    async with running() as (rig, hardware):
        assert (
            await call(rig, "move", direction="left", amount=30)
        ).text == "Turned left 30 degrees."
        await until(lambda: not hardware.is_driving())
        for stop in (asyncio.Task.cancel, lambda _: rig.robot.stage.send(Halt(True))):
            moving = call(rig, "move", direction="left", amount=360)
            await until(hardware.is_driving)
            stop(moving)
            with suppress(asyncio.CancelledError):
                assert "360" not in (await moving).text
            await until(lambda: not hardware.is_driving())
        assert "emergency stop" in (await call(rig, "move", direction="forward", amount=50)).text
        assert not hardware.is_driving()


@having("look_at_angle")
async def test_a_heads_angles_are_absolute_left_is_positive_and_its_range_holds(kind, running):
    async with running() as (rig, hardware):
        await until(lambda: "look_at_angle" in [tool.name for tool in rig.robot.stage.tools])
        for yaw in (30, 30, -20):
            result = await call(rig, "look_at_angle", yaw=yaw, pitch=0)
            assert result.text == f"Head at yaw {yaw}, pitch 0."
            await until(lambda yaw=yaw: abs(hardware.yaw() - yaw) < 5)
        pitch = (await call(rig, "look_at_angle", yaw=0, pitch=1e9)).text.split()[-1]
        assert 20 <= float(pitch) <= 35


@having("see")
async def test_a_camera_gives_a_jpeg_of_bounded_size(kind, running):
    async with running() as (rig, _):
        await until(lambda: rig.robot.body.camera)
        [picture] = (await call(rig, "see", question="")).pictures
    image = Image.open(io.BytesIO(picture))
    assert image.format == "JPEG" and 300 < max(image.size) <= 768


@having("show_text")
async def test_a_screen_wraps_text_and_goes_back_to_the_eye(kind, running):
    text = "These words are far too many for one <line> & wrap"
    async with running() as (rig, hardware):
        await until(lambda: rig.robot.body.screen)
        await call(rig, "show_text", text=text)
        await until(lambda: hardware.screen().split() == text.split())
        assert "\n" in hardware.screen()
        await call(rig, "show_eye")
        await until(lambda: hardware.screen() == "eye")
