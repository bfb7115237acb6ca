"""Reachy Mini's motion, with no SDK, against Pollen's own daemon in simulation."""

import asyncio
import itertools
import json
import math
import signal
import subprocess
import sys
from contextlib import ExitStack, asynccontextmanager

import numpy as np
import pytest
from reachy_daemon import ask, free_address, reachy_daemon, sdk_python
from rig import robot, until
from servers import serving
from websockets.asyncio.client import connect

from orbi.bodies.reachy import reachy_mini
from orbi.bodies.reachy.pose import ASLEEP, AWAKE, LIMITS, command, measured, pose_of
from orbi.contracts.capabilities import Posture
from orbi.contracts.errors import OrbiError
from orbi.contracts.stage import Halt
from orbi.contracts.tasks import cancel
from orbi.fakes.brain import Step
from orbi.stage.assembly import Assembly

SOLVER = """
import json, sys, numpy as np
from reachy_mini.kinematics.analytical_kinematics import AnalyticalKinematics

solve = AnalyticalKinematics().ik
joints = [solve(np.reshape(c["head"], (4, 4)), c["body_yaw"]) for c in json.load(sys.stdin)]
print(json.dumps(np.degrees(joints).tolist()))
"""
NECK_JOINTS = [-48, -80, -48, -80, -70, -80], [80, 70, 80, 48, 80, 48]
"""Their ranges, from the robot's URDF file."""


@pytest.fixture(autouse=True)
def _no_sdk(monkeypatch):
    monkeypatch.setitem(sys.modules, "reachy_mini", None)


@pytest.fixture(scope="module")
def daemon():
    with reachy_daemon() as address:
        yield address


def state(address):
    """In the daemon's own terms, as degrees and millimetres."""
    full = ask(address, "state/full")
    scales = dict.fromkeys("xyz", 1000)
    found = {k: v * scales.get(k, 180 / math.pi) for k, v in full["head_pose"].items()}
    right, left = np.degrees(full["antennas_position"])
    body = math.degrees(full["body_yaw"])
    return found | {"right": right, "left": left, "body": body, "torque": full["control_mode"]}


def is_near(address, **wanted):
    now = state(address)
    return all(now[key] == pytest.approx(value, abs=1) for key, value in wanted.items())


def lies_asleep(address):
    return is_near(address, x=-21, z=-44, pitch=24.4, left=175, right=-175, torque="disabled")


@asynccontextmanager
async def read_back(address):
    """Give a list that grows by each pose that the daemon measures."""
    poses = []

    async def read(socket):
        joints = None
        async for text in socket:
            message = json.loads(text)
            if message["type"] == "joint_positions":
                joints = message["head_joint_positions"][0], message["antennas_joint_positions"]
            elif message["type"] == "head_pose" and joints:
                poses.append(measured(message["head_pose"], *joints))

    async with connect(f"ws://{address}/ws/sdk", proxy=None, max_queue=None) as socket:
        reading = asyncio.create_task(read(socket))
        try:
            await until(lambda: poses)
            yield poses
        finally:
            await cancel(reading)


async def more_of(poses, count=25):
    first = len(poses)
    await until(lambda: len(poses) >= first + count)
    return np.array(poses[first:])


@asynccontextmanager
async def driven(address, halted=bool):
    assembly = Assembly([reachy_mini(address)], halted=halted)
    running = asyncio.create_task(assembly.run())
    try:
        yield assembly
    finally:
        await cancel(running)


def told(assembly):
    return [assembly.up.get_nowait().message for _ in range(assembly.up.qsize())]


def test_the_real_kinematics_reach_every_pose_within_the_limits():
    twist = LIMITS.head_against_body
    low, high = np.array(LIMITS.low, float), np.array(LIMITS.high, float)
    low[0], high[0] = -twist, twist
    grid = itertools.product(*np.linspace(low, high, 5).T[:5], [10], [10])
    postures = np.array([*grid, *np.random.default_rng(0).uniform(low, high, (5000, 7))])
    postures[:, 0] = np.clip(postures[:, 0] + postures[:, 4], LIMITS.low.yaw, LIMITS.high.yaw)
    poses = [pose_of(posture) for posture in postures] + list(np.linspace(AWAKE, ASLEEP))
    asked = json.dumps([command(pose) for pose in poses])
    answer = subprocess.check_output([sdk_python(), "-c", SOLVER], input=asked, text=True)
    joints = np.array(json.loads(answer))
    assert (joints[:, 1:] > np.add(NECK_JOINTS[0], 2)).all()
    assert (joints[:, 1:] < np.subtract(NECK_JOINTS[1], 2)).all()
    assert joints[:, 0] == pytest.approx(np.array(poses)[:, 4], abs=1e-6)


async def test_it_wakes_gently_follows_each_joint_and_lies_down_at_exit(daemon):
    ask(daemon, "motors/set_mode/disabled", "POST")
    async with read_back(daemon) as poses:
        async with driven(daemon) as assembly:
            await until(lambda: assembly.body.head)
            await until(lambda: is_near(daemon, z=-10, pitch=0, left=10, torque="enabled"))
            rising = np.array(poses)
            assembly.body.head.set_target(Posture(70, 20, 15, -5, 40, 50, 20))
            # Its pitch is positive downward, its roll rightward, and its antennas are mirrored.
            wanted = {"yaw": 70, "pitch": -20, "roll": -15, "z": -5, "body": 40}
            await until(lambda: is_near(daemon, **wanted, left=50, right=-20))
            assert len(set(np.round(np.array(poses)[:, 0] / 5))) > 3  # at its speed limit
            poses.clear()
        assert lies_asleep(daemon)
    assert rising[:, 3].max() < -9
    for way in (rising, np.array(poses)):  # the head and the antennas went by many steps
        assert len(set(np.round(way[:, 3] / 2))) > 10
        assert len(set(np.round(way[:, 5] / 10))) > 10


async def test_it_wakes_from_where_it_was_left(daemon):
    left = {"head_pose": {"yaw": 0.7, "y": 0.01}, "body_yaw": 0.5, "duration": 0.5}
    ask(daemon, "move/goto", "POST", json=left)
    await until(lambda: is_near(daemon, yaw=40, y=10) and not ask(daemon, "move/running"))
    async with read_back(daemon) as poses, driven(daemon) as assembly:
        await until(lambda: assembly.body.head and is_near(daemon, yaw=0, y=0, body=0))
        yaws = np.array(poses)[:, 0]
    assert yaws.max() < 41
    assert len(set(np.round(yaws / 5))) > 5


async def test_the_emergency_stop_holds_waking_and_sleep(daemon):
    ask(daemon, "motors/set_mode/disabled", "POST")
    stop = {"pressed": True}
    async with read_back(daemon) as poses:
        async with driven(daemon, lambda: stop["pressed"]) as assembly:
            assert np.ptp(await more_of(poses, 60), axis=0).max() < 0.01
            assert is_near(daemon, torque="disabled")
            stop["pressed"] = False
            await until(lambda: poses[-1][5] < 150)
            stop["pressed"] = True
            await more_of(poses)
            assert np.ptp(await more_of(poses), axis=0).max() < 0.01
            assert poses[-1][5] > 20
            stop["pressed"] = False
            await until(lambda: assembly.body.head)
            stop["pressed"] = True
        await until(lambda: is_near(daemon, z=-10, pitch=0, left=10, torque="enabled"))
    async with driven(daemon) as assembly:
        await until(lambda: assembly.body.head)
    assert lies_asleep(daemon)


async def test_a_voice_is_placed_from_the_base(daemon):
    async with driven(daemon) as assembly:
        await until(lambda: assembly.body.head)
        assembly.body.head.set_target(LIMITS.rest._replace(yaw=20))
        bearing = assembly.body.direction.voice_degrees
        for angle, speech, wanted in [(30, True, 80), (30, False, None), (180, True, -70)]:
            daemon.hears(math.radians(angle), speech)
            await until(lambda wanted=wanted: bearing() == pytest.approx(wanted, abs=1))


async def test_an_emote_and_a_look_are_read_back(daemon):
    look = Step(calls={"look_at_angle": {"yaw": -120, "pitch": 90}})
    async with robot("[no] Not that.", look, "There.", body=[f"reachy:{daemon}"]) as rig:
        await until(lambda: rig.robot.body.head)
        async with read_back(daemon) as poses:
            await rig.turn("Is that right?")
            await until(lambda: np.ptp(np.array(poses)[:, 0]) > 25)
            await more_of(poses)
            yaws = np.array(poses)[:, 0]
            sides = np.sign(yaws[abs(yaws) > 7])
            assert np.count_nonzero(np.diff(sides)) >= 2  # a shake of the head
            await rig.turn("Look behind you.")
            await until(lambda: poses[-1][0] < -115 and poses[-1][1] > 22 and poses[-1][4] < -80)
            rig.robot.stage.send(Halt(True))
            await more_of(poses)
            assert np.ptp(await more_of(poses), axis=0).max() < 0.01
            rig.robot.stage.send(Halt(False))
    assert lies_asleep(daemon)


async def test_a_robot_that_is_off_or_falls_silent_joins_later():
    address = free_address()

    def tools():
        return [tool.name for tool in rig.robot.stage.tools]

    async with robot("Hello.", "Still here.", body=[f"reachy:{address}"]) as rig:
        await rig.turn("Hello?")
        for _ in range(2):
            assert "look_at_angle" not in tools()
            with ExitStack() as stack:
                daemon = await asyncio.to_thread(stack.enter_context, reachy_daemon(address))
                await until(lambda: rig.robot.body.head)
                assert tools().count("look_at_angle") == 1
                assert is_near(address, torque="enabled", x=0)
                daemon.process.send_signal(signal.SIGSTOP)
                await until(lambda: not rig.robot.body.head)
        await rig.turn("Are you there?")
    assert rig.texts("said") == ["Hello.", "Still here."]
    notices = [event.message for event in rig.of("notice")]
    assert sum("does not answer" in notice for notice in notices) == 3
    assert sum("./script/extra reachy" in notice for notice in notices) == 1


@pytest.mark.parametrize(
    ("status", "body", "words"),
    [
        (404, b"{}", "does not answer"),
        (400, b'{"detail": "Untrusted Host header"}', "use its IP address"),
        (200, b'{"state": "error", "wireless_version": false, "error": "No power"}', "No power"),
    ],
)
async def test_what_is_no_working_robot_is_explained_and_sent_nothing(status, body, words):
    requests = []

    def answer(request):
        requests.append((request.command, request.path))
        return status, {}, body

    with serving(answer) as url:
        async with driven(url) as assembly:
            await until(lambda: len(requests) > 2)
    assert sum(words in message for message in told(assembly)) == 1
    assert set(requests) == {("GET", "/api/daemon/status")}


@pytest.mark.parametrize("address", ["a b", "host:0", "host:99999", "host:x", "a/b", ":80", "[:]"])
def test_a_bad_address_is_refused(address):
    with pytest.raises(OrbiError, match="reachy:HOST:PORT"):
        reachy_mini(address)
