"""`orbi calibrate`, and the rover's original firmware, for which there is only a stand-in."""

import asyncio
import time
import tomllib
from pathlib import Path

import pytest
from boards import LAMP, ROVER, board, original_firmware, wait_until
from programs import run
from rig import until
from serial_rig import begin, call, notices, result, robot_on

from orbi.app.serial import calibrate_rover, the_board
from orbi.config import load_settings
from orbi.contracts.errors import OrbiError, first_leaf

PROVED = {"original_rover": "board", "on_floor": True}


class Owner:
    """Says yes to everything, but for what the wheels did not really do."""

    def __init__(self, rover, *figures):
        self.rover, self.figures, self.told = rover, list(figures), ""

    def tell(self, text):
        self.told += text

    def agrees(self, question):
        if "an instant" in question or "within a second" in question:
            while self.rover.way or not self.rover.moves:
                time.sleep(0.01)
            return self.rover.moves[-1][1] < (1500 if "an instant" in question else 2900)
        return True

    def measures(self, question, low, high):
        return self.figures.pop(0)


def calibrated(folder, source, *figures, **settings):
    """Return what was saved, and what the owner was told."""
    with board(source, folder) as rover:
        chosen, owner = load_settings(home=folder, **settings), Owner(rover, *figures)
        try:
            asyncio.run(calibrate_rover(chosen, the_board(chosen, str(rover.path)), owner))
        except* OrbiError as errors:
            owner.tell(str(first_leaf(errors)))
        wait_until(lambda: rover.way is None)
    path = Path(folder, "orbi.toml")
    return tomllib.loads(path.read_text()) if path.exists() else None, owner.told


async def test_calibration_saves_what_it_has_proved_and_otherwise_nothing():
    renamed, blocking, deaf, runaway, lamp = await asyncio.gather(
        asyncio.to_thread(
            calibrated, "renamed", original_firmware(stop="halt"), 40, 60, rover_stop="halt"
        ),
        asyncio.to_thread(calibrated, "blocking", original_firmware(blocks=True), 50, 0),
        asyncio.to_thread(calibrated, "deaf", original_firmware(stop="halt")),
        asyncio.to_thread(calibrated, "runaway", original_firmware(stops_itself=False)),
        asyncio.to_thread(calibrated, "lamp", LAMP),
    )
    assert renamed[0] == {
        "rover_stop": "halt",
        "rover_ms_per_cm": 25,
        "rover_ms_per_degree": 10,
        "rover_turns": True,
        "original_rover": "renamed",
        "calibrated_rover": "renamed",
    }
    assert blocking[0]["rover_turns"] is False
    assert "up to 200 ms" in blocking[1] and "diagonally" in blocking[1]
    assert deaf[0] is None and "rover_stop" in deaf[1]
    assert runaway[0] is None and "duration_ms and no longer" in runaway[1]
    assert lamp[0] is None and "no wheels" in lamp[1]


def test_calibration_at_a_terminal_moves_only_after_a_yes():
    with board(ROVER) as rover:
        for typed in ("n\n", "\n"):
            assert run("calibrate", rover.path, typed=typed).returncode == 1
        assert rover.wire == []
        typed = "y\ny\ny\nfar\n0\n40\ny\ny\ny\n60\ny\ny\n"
        done = run("--body", f"serial:{rover.path}", "calibrate", typed=typed)
        assert "a centimetre takes 25 ms, and a degree 10 ms" in done.stdout
        ways = [way for way, _ in rover.moves]
        assert ways == ["forward", "forward", "backward", "left", "right"]
    assert load_settings().rover_ms_per_cm == 25
    assert load_settings().original_rover is None


async def test_a_board_that_is_not_the_calibrated_one_is_only_pinged():
    with board(original_firmware(), name="another") as rover:
        async with robot_on(rover, joined=False, **PROVED) as rig:
            await until(lambda: notices(rig, f"orbi calibrate {rover.path}"))
            assert not rig.robot.body.wheels
        assert rover.commands == []


@pytest.mark.parametrize("blocks", [False, True])
async def test_the_original_firmware_is_driven_in_pulses_and_stopped(blocks):
    with board(original_firmware(blocks)) as rover:
        async with robot_on(rover, rover_turns=False, **PROVED) as rig:
            assert await call(rig, "move", direction="forward", amount=25) == "Moved forward 25 cm."
            pulses = [command for command in rover.commands if command["cmd"] != "stop"]
            assert pulses == [{"cmd": "forward", "duration_ms": ms} for ms in (200, 200, 100)]
            assert "only go forward" in await call(rig, "move", direction="left", amount=90)
            await begin(rig, "move", direction="backward", amount=100)
            await until(lambda: rover.way == "backward")
            await rig.robot.conversation.interrupt()
            await until(lambda: rover.commands[-1] == {"cmd": "stop"} and rover.way is None)
            assert len(rover.commands) < 15


async def test_a_reset_of_the_original_ends_its_move():
    with board(original_firmware()) as rover:
        async with robot_on(rover, rover_ms_per_cm=90, **PROVED) as rig:
            await begin(rig, "move", direction="forward", amount=100)
            await until(lambda: rover.way)
            rover.reset()
            assert " cm, then " in await result(rig)
            await until(lambda: "Rover is connected." in rig.texts("sense"))
            assert rover.commands[-1] == {"cmd": "stop"}


async def test_the_original_gets_no_more_pulses_when_silent_and_is_known_anew_when_reflashed():
    with board(original_firmware()) as rover:
        async with robot_on(rover, **PROVED) as rig:
            rover.cut = True
            await begin(rig, "move", direction="forward", amount=100)
            assert await result(rig) == "Moved forward 0 cm, then the board stopped answering."
            assert [command["cmd"] for command in rover.commands].count("forward") == 1
            rover.cut, rover.source = False, ROVER
            rover.reset()
            await until(lambda: rig.robot.body.head)
