"""Devices that describe themselves, and how their ports are found."""

import asyncio
import json
import math

import boards
import pytest
from boards import LAMP, board
from programs import run
from rig import until
from serial import Serial
from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo
from serial_rig import begin, call, notices, robot_on, tools

from orbi.app.serial import accept_port, offered_ports
from orbi.bodies.serial.description import read_description
from orbi.config import load_settings
from orbi.contracts.errors import OrbiError

MAKER = """
from orbi_board.board import Board
from orbi_board.parameters import *
from orbi_board.parts import *
"""


async def test_commands_sensors_and_events_become_tools_and_senses_and_go_when_unplugged():
    with board(LAMP) as lamp:
        async with robot_on(lamp) as rig:
            assert {name: tool.moves for name, tool in tools(rig).items()} == {
                "set_lamp": False,
                "read_temperature": False,
            }
            assert await call(rig, "set_lamp", state="on") == "The lamp is on."
            await rig.robot.conversation.interrupt()
            assert await call(rig, "read_temperature") == "21.5 degrees Celsius"
            assert lamp.pins[boards.LAMP_PIN] == 1
            lamp.set(boards.BUTTON_PIN, 0)
            await until(lambda: rig.of("sense"))
            await rig.turn("What was that?")
            assert "Desk lamp: The button was pressed." in rig.notes()
            lamp.unplug()
            await until(lambda: not tools(rig))


async def test_arguments_are_checked_against_the_device_before_they_are_sent():
    source = f"""{MAKER}
board = Board("Bench")
@board.command("Beep.", integer("count", 1, 5), number("pitch", 0.5, 2, "kHz"), text("self"))
def beep(count, pitch, self):
    return [count, self] if count < 4 else float("nan") / (5 - count)
board.run()
"""
    good = {"count": 2, "pitch": 1, "self": "x"}
    bad = [{"count": 6}, {"count": 1.5}, {"pitch": math.nan}, {"cm": 30}, {"self": "x" * 300}]
    with board(source) as bench:
        async with robot_on(bench) as rig:
            assert tools(rig)["beep"].moves
            assert tools(rig)["beep"].description == (
                "Beep. The count is from 1 to 5. The pitch is from 0.5 to 2 kHz."
            )
            for change in bad:
                assert "wrong arguments" in await call(rig, "beep", **good | change)
            assert [command["cmd"] for command in bench.commands] == ["describe"]
            text = 'é😀\x03"}\n{"cmd": "stop"}'
            reply = await call(rig, "beep", count=2.0, pitch=1, self=text)
            assert json.loads(reply) == [2, text]
            assert "not a number" in await call(rig, "beep", **good | {"count": 4})
            assert "ZeroDivisionError" in await call(rig, "beep", **good | {"count": 5})


async def test_an_answer_that_is_not_ok_is_a_failure():
    source = """
import orbi_board.board as library
send = library.send
library.send = lambda m: send({"id": m["id"], "ok": False} if "is on" in str(m) else m)
"""
    with board(source + LAMP) as lamp:
        async with robot_on(lamp) as rig:
            assert "refused: it gave no reason" in await call(rig, "set_lamp", state="on")


async def test_a_crash_is_quoted_plainly_even_if_it_came_before_the_port_was_open():
    late = f"""{MAKER}
board = Board("Bench")
@board.event("Never.")
def trip():
    if Pin(1, Pin.IN).value():
        raise ValueError("too \\x1b[2Jhot")
board.run()
"""
    with (
        board(LAMP.replace('"lamp", 2', '"lamp", 22'), "early") as early,
        board(late, "late") as late,
        board("", "empty") as empty,
    ):
        with Serial(str(early.path), timeout=boards.PATIENCE_SECONDS) as port:
            port.write(b"\r\n")
            assert port.read_until(b">>> ").endswith(b">>> ")
        bodies = [f"serial:{one.path}" for one in (early, late, empty)]
        async with robot_on(late, body=bodies, original_rover="early") as rig:
            late.set(1, 1)
            troubles = "(ValueError: invalid pin)", "(ValueError: too [2Jhot)", "or has ended"
            await until(lambda: all(notices(rig, trouble) for trouble in troubles))
            assert not notices(rig, "calibrate") and not rig.robot.assembly.names
            early.source = LAMP
            early.reset()
            await until(lambda: tools(rig))
            assert len(notices(rig, "orbi firmware install")) == 3


async def test_an_interrupted_joint_holds_where_it_is():
    parts = 'Servo("elbow", 4, degrees_per_second=8), Led("light", 5)'
    with board(f'{MAKER}Board("Arm", {parts}).run()') as arm:
        async with robot_on(arm) as rig:
            assert await call(rig, "move_elbow", angle=0) == "Done."
            await begin(rig, "move_elbow", angle=180)
            await until(lambda: arm.pins[4] > 500_000)
            await rig.robot.conversation.interrupt()
            await call(rig, "set_light", state="on")
            held = arm.pins[4]
            await call(rig, "set_light", state="off")
            assert 500_000 < arm.pins[4] == held < 2_500_000


async def test_the_last_of_sixty_tools_can_be_called():
    source = f'{MAKER}Board("Rack", *[Led(f"relay {{n}}", 100 + n) for n in range(1, 61)]).run()'
    with board(source) as rack:
        async with robot_on(rack) as rig:
            assert len(tools(rig)) == 60
            assert await call(rig, "set_relay_60", state="on") == "The relay 60 is on."
            assert [pin for pin, level in rack.pins.items() if level] == [160]


async def test_noise_floods_and_half_lines_leave_a_device_working_and_its_text_plain():
    event = json.dumps({"event": "button", "value": "a\nb\x1b[2J\u202e" + "c" * 300}).encode()
    noise = [b"x" * 40_000, b"[" * 9000, b'{"id": [], "ok": 1}', b'{"event": "unknown"}', b"7"]
    with board(LAMP) as lamp:
        async with robot_on(lamp) as rig:
            lamp.to_board(b'{"cmd": "set_la\n')
            for line in (*noise, *[event] * 8):
                await asyncio.to_thread(lamp.to_computer, line + b"\n")
            await until(lambda: notices(rig, "some are dropped"))
            assert await call(rig, "set_lamp", state="on") == "The lamp is on."
            felt = rig.texts("sense")
            assert 5 <= len(felt) < 8
            assert felt[0].startswith("Desk lamp: The button was pressed. (a b [2J ccc")
            assert len(felt[0]) < 250


@pytest.mark.parametrize(
    ("entry", "problem"),
    [
        ({"name": "forward"}, "protocol's own"),
        ({"name": "a b"}, "commands.0.name"),
        ({"parameters": [{"name": "cmd", "type": "string"}]}, "protocol's own"),
        ({"parameters": [{"name": "x", "type": "number", "maximum": 3}]}, "maximum"),
        ({"parameters": [{"name": "x", "type": "number", "min": math.nan}]}, "finite"),
        ({"parameters": [{"name": "x", "type": "number", "max": 1e300}]}, "less than"),
        ({"parameters": [{"name": "x", "type": "number", "min": 2, "max": 1}]}, "above"),
    ],
)
def test_a_wrong_description_is_refused_with_its_fault(entry, problem):
    commands = [{"name": "go", "description": "Go."} | entry]
    with pytest.raises(OrbiError, match=problem):
        read_description("COM3", {"name": "Thing", "commands": commands})


async def test_a_board_is_offered_once_and_opened_only_when_accepted_from_another_terminal():
    with board(LAMP, plugged=False) as lamp, board(name="printer") as printer:
        async with robot_on(lamp, joined=False, body=["host", "serial"]) as rig:
            lamp.plug()
            await until(lambda: notices(rig, f"orbi devices accept {lamp.path}"))
            assert [port.path for port in offered_ports(load_settings())] == [
                str(lamp.path),
                str(printer.path),
            ]
            assert lamp.wire == []
            await asyncio.to_thread(run, "devices", "accept", lamp.path.readlink())
            await until(lambda: tools(rig))
            lamp.unplug()
            await until(lambda: not tools(rig))
            lamp.plug()
            await until(lambda: tools(rig))
            assert list(tools(rig)) == ["set_lamp", "read_temperature"]
            assert len(notices(rig, "orbi devices accept")) == 2
        assert printer.wire == []
        listed = run("devices").stdout
        assert f"* {lamp.path}" in listed and f"  {printer.path}" in listed
        run("devices", "forget", lamp.path)
        assert len(offered_ports(load_settings())) == 2


async def test_the_host_drives_accepted_boards_and_leaves_a_named_one_to_its_own_driver():
    with board(LAMP, name="lamp") as lamp, board() as rover:
        for accepted in (lamp, rover):
            accept_port(load_settings(), str(accepted.path))
        async with robot_on(rover, body=["host", f"serial:{rover.path}"]) as rig:
            await until(lambda: sorted(rig.robot.assembly.names) == ["Desk lamp", "Rover"])
            assert not notices(rig, "in use")


def test_a_usb_device_is_known_by_its_serial_number_or_else_by_its_socket(monkeypatch):
    def plug(*devices):
        infos = [ListPortInfo(f"COM{n}", True) for n, _, _ in devices]
        for info, (_, number, socket) in zip(infos, devices, strict=True):
            info.vid, info.pid, info.serial_number, info.location = 1, 2, number, socket
        monkeypatch.setattr(list_ports, "comports", lambda: [*infos, ListPortInfo("COM1", True)])

    monkeypatch.delenv("ORBI_SERIAL_FOLDER")
    plug((3, "F412FA6B", "1-1"), (4, "0001", "1-2"))
    for path in ("COM3", "COM4"):
        accept_port(load_settings(), path)
    plug((3, "0001", "1-1"), (4, "AAAAAAAA", "1-4"), (5, "F412FA6B", "1-3"), (6, "0001", "1-2"))
    assert [port.path for port in offered_ports(load_settings())] == ["COM3", "COM4"]
    with pytest.raises(OrbiError, match="No USB serial device"):
        accept_port(load_settings(), "COM1")


async def test_boards_that_are_absent_silent_or_wrong_are_reported_and_join_when_they_can():
    wordy = f'{MAKER}Board("Rack", *[Led("x" * 200 + str(n), 1) for n in range(80)]).run()'
    with (
        board(LAMP, "absent", plugged=False) as absent,
        board("import time\ntime.sleep(600)", "silent") as silent,
        board(LAMP.replace("Desk lamp", ""), "nameless") as nameless,
        board(wordy, "wordy") as wordy,
    ):
        all_four = absent, silent, nameless, wordy
        bodies = [f"serial:{one.path}" for one in all_four]
        async with robot_on(absent, joined=False, body=bodies) as rig:
            troubles = "is not there", "orbi calibrate", "wrongly (name", "over 32,768 bytes"
            await until(lambda: all(notices(rig, trouble) for trouble in troubles))
            await rig.turn("Hello.")
            assert rig.texts("said") == ["You said: Hello."]
            assert silent.commands == []
            absent.plug()
            for one in all_four[1:]:
                one.source = LAMP
                one.reset()
            await until(lambda: len(tools(rig)) == 8)
            assert [len(notices(rig, trouble)) for trouble in troubles] == [1] * 4
