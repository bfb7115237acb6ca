"""Our rover's firmware, driven by a whole robot."""

import signal
from contextlib import suppress
from pathlib import Path

import boards
import pytest
from boards import GUARDED_ROVER, ON_THE_FLOOR, board, wait_until
from programs import running
from rig import until
from serial import Serial, SerialException
from serial_rig import begin, call, notices, result, robot_on, tools

from orbi.app.serial import accept_port
from orbi.config import load_settings
from orbi.contracts.brain import Outcome
from orbi.contracts.stage import Halt, OnFloor

SLOW = {"on_floor": True, "rover_ms_per_cm": 90}


async def set_off(rig, rover, direction="forward"):
    await begin(rig, "move", direction=direction, amount=100)
    await until(lambda: rover.way == direction)


async def test_centimetres_and_degrees_become_milliseconds_once_it_is_on_the_floor():
    with board() as rover:
        async with robot_on(rover, rover_ms_per_cm=7, rover_ms_per_degree=1) as rig:
            assert not tools(rig)
            assert "locked" in await call(rig, "move", direction="forward", amount=30)
            rig.robot.stage.send(OnFloor(True))
            assert "100 cm, the limit" in await call(rig, "move", direction="backward", amount=900)
            assert (
                await call(rig, "move", direction="right", amount=90) == "Turned right 90 degrees."
            )
        sent = [(c["cmd"], c["duration_ms"]) for c in rover.commands if "duration_ms" in c]
        assert sent == [("backward", 700), ("right", 90)]
        assert [way for way, _ in rover.moves] == ["backward", "right"]


async def test_pan_and_tilt_are_its_head():
    with board() as rover:
        async with robot_on(rover) as rig:
            result = await call(rig, "look_at_angle", yaw=120, pitch=-20)
            assert result == "Head at yaw 70, pitch -20."
            await until(lambda: rover.pins[boards.PAN_PIN] > 2_200_000)
            await until(lambda: 0 < rover.pins[boards.TILT_PIN] < 1_320_000)


async def test_a_sensor_stops_the_wheels_and_the_model_is_told_why():
    hazards = [
        ("forward", boards.CLIFF_PIN, 1, 0, "there was a drop ahead"),
        ("backward", boards.REAR_CLIFF_PIN, 1, 0, "there was a drop behind"),
        ("forward", boards.BUMP_PIN, 0, 1, "it bumped into something ahead"),
        ("forward", boards.ECHO_MICROSECONDS, -2, -1, "the distance sensor did not answer"),
        ("forward", boards.ECHO_MICROSECONDS, 580, 580, "something was 10 cm ahead"),
    ]
    with board(GUARDED_ROVER, inputs=ON_THE_FLOOR) as rover:
        async with robot_on(rover, rover_ms_per_cm=90) as rig:
            for direction, pin, bad, good, reason in hazards:
                await until(lambda: rover.way is None)
                await set_off(rig, rover, direction)
                rover.set(pin, bad)
                await rig.settle()
                told = [m for m in rig.brain.prompts[-1].messages if isinstance(m, Outcome)][-1]
                assert told.result.text.endswith(f" cm, then {reason}.")
                assert rover.way is None
                rover.set(pin, good)
                await call(rig, "move", direction="left", amount=12)  # outlasts the last echo
            assert await call(rig, "read_distance_ahead") == "10 cm"
            assert "forward 0 cm" in await call(rig, "move", direction="forward", amount=5)
            assert await call(rig, "move", direction="backward", amount=1) == "Moved backward 1 cm."
            assert "stop" not in [command["cmd"] for command in rover.commands]


async def test_one_cliff_sensor_does_not_unlock_wheels_that_can_back_off_a_table():
    with board(GUARDED_ROVER.replace("Cliff(11, rear=True),", ""), inputs=ON_THE_FLOOR) as rover:
        async with robot_on(rover) as rig:
            assert "locked" in await call(rig, "move", direction="backward", amount=30)


async def test_an_interruption_the_emergency_stop_and_exit_each_send_a_stop():
    def stopped():
        return rover.commands[-1]["cmd"] == "stop" and rover.way is None

    with board() as rover:
        async with robot_on(rover, **SLOW) as rig:
            await set_off(rig, rover)
            rover.to_board(b'{"cmd": "hea')
            await rig.robot.conversation.interrupt()
            await until(stopped)
            await set_off(rig, rover)
            rig.robot.stage.send(Halt(True))
            await until(stopped)
            assert "emergency stop" in await result(rig)
            rig.robot.stage.send(Halt(False))
            await set_off(rig, rover)
        await until(stopped)


async def test_a_cut_link_stops_the_wheels_and_the_rover_rejoins_when_it_mends():
    with board() as rover:
        async with robot_on(rover, **SLOW) as rig:
            await set_off(rig, rover)
            rover.cut = True
            await until(lambda: rover.way is None)
            assert rover.moves[0][1] < 5000
            await until(lambda: not rig.robot.assembly.names)
            assert "then the board stopped answering" in await result(rig)
            await until(lambda: notices(rig, f"Rover on {rover.path} stopped answering"))
            assert not notices(rig, "calibrate")
            rover.cut = False
            await until(lambda: rig.robot.assembly.names)
            assert len(rover.moves) == 1


async def test_a_reset_or_a_replug_mid_move_ends_it_and_it_is_not_taken_up_again():
    with board() as rover:
        async with robot_on(rover, **SLOW) as rig:
            await set_off(rig, rover)
            rover.to_computer(b'{"ok": tr')
            rover.reset()
            assert "then the board restarted" in await result(rig)
            await until(lambda: "Rover is connected." in rig.texts("sense"))
            await set_off(rig, rover)
            rover.unplug()
            assert "then the link to the board was lost" in await result(rig)
            await until(lambda: not rig.robot.body.wheels)
            rover.plug()
            await until(lambda: rig.robot.body.wheels)
            assert rover.moves == [] and rover.way is None
            assert not notices(rig, "does not describe itself")
            assert await call(rig, "move", direction="left", amount=5) == "Turned left 5 degrees."


async def test_forgetting_a_moving_rover_stops_it_and_frees_its_port_until_it_is_accepted():
    def free():
        with suppress(SerialException), Serial(str(rover.path), exclusive=True):
            return True

    with board() as rover:
        accept_port(load_settings(), str(rover.path))
        slow = {"on_floor": True, "rover_ms_per_cm": 500, "most_driving_seconds": 600}
        async with robot_on(rover, body=["serial"], **slow) as rig:
            await set_off(rig, rover)
            accept_port(load_settings(), str(rover.path), accepted=False)
            await until(lambda: not rig.robot.body.wheels and rover.way is None)
            await until(lambda: rover.commands[-1]["cmd"] == "stop" and free())
            assert " cm, then " in await result(rig)
            accept_port(load_settings(), str(rover.path))
            await until(lambda: rig.robot.body.wheels)
            assert len(rover.moves) == 1


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_signal_stops_the_wheels(number):
    Path("go.toml").write_text('[[steps]]\ncalls.move = { direction = "forward", amount = 100 }')
    slow = {"ORBI_ROVER_MS_PER_CM": "500", "ORBI_MOST_DRIVING_SECONDS": "600"}
    with board() as rover:
        flags = "--brain=scripted:go.toml", f"--body=serial:{rover.path}", "--on-floor"
        with running("chat", *flags, **slow) as orbi:
            orbi.until("notice", message="Rover is connected.")
            orbi.type("Go.")
            wait_until(lambda: rover.way)
            orbi.send_signal(number)
            assert orbi.stderr.read() == ""
        wait_until(lambda: rover.way is None)
        assert (rover.commands[-1]["cmd"] == "stop") == (number == signal.SIGTERM)
