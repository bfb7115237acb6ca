"""Our firmware in the real MicroPython, behind a pseudo-terminal, with only `machine` faked."""

import asyncio
import json
import os
import select
import subprocess
import tempfile
import threading
import time
import tty
from contextlib import contextmanager, suppress
from itertools import groupby
from pathlib import Path

from programs import need
from rig import until

FIRMWARE = Path(__file__).parent.parent / "firmware"
FAKE_MACHINE = Path(__file__).parent / "micropython"
ROVER, GUARDED_ROVER, LAMP = (
    (FIRMWARE / "orbi_board" / "programs" / f"{name}.py").read_text()
    for name in ("rover", "guarded_rover", "lamp")
)
LAMP_PIN, THERMOMETER_PIN, BUTTON_PIN = 2, 1, 13
PAN_PIN, TILT_PIN = 17, 18
CLIFF_PIN, REAR_CLIFF_PIN, BUMP_PIN = 10, 11, 12
ECHO_PIN, ECHO_MICROSECONDS = 9, "9us"
ON_THE_FLOOR = {CLIFF_PIN: 0, REAR_CLIFF_PIN: 0}
SIDES = (4, 5, 6), (16, 7, 15)
WAYS = {(0, 0): None, (1, 1): "forward", (-1, -1): "backward", (-1, 1): "left", (1, -1): "right"}
BOOT_NOISE = b"\xff\x00\xfe{ESP-ROM:esp32s3-20210327\r\nrst:0x1 (POWERON),boot:0x8\r\nentry 0x403c"
PATIENCE_SECONDS = 30


def original_firmware(blocks=False, stop="stop", stops_itself=True):
    """A stand-in: no watchdog, and replies that are not JSON. If it `blocks`, it drives deaf."""
    return f"""
import json, select, sys, time
from machine import Pin
pins = [Pin(n, Pin.OUT, value=0) for n in (5, 6, 7, 15, 4, 16)]
WAYS = dict(forward="101011", backward="010111", left="011011", right="100111")
def put(levels):
    for pin, level in zip(pins, levels):
        pin.value(int(level))
poll, until = select.poll(), None
poll.register(sys.stdin, select.POLLIN)
while True:
    if until and time.ticks_ms() >= until and {stops_itself}:
        until = put("000000")
    if until and {blocks}:
        time.sleep_ms(2)
    elif poll.poll(2):
        message = json.loads(sys.stdin.readline())
        if message["cmd"] in WAYS:
            put(WAYS[message["cmd"]])
            until = time.ticks_ms() + message["duration_ms"]
        elif message["cmd"] == {stop!r}:
            until = put("000000")
        print("ACK", message["cmd"])
"""


def wait_until(holds):
    asyncio.run(until(holds))


def micropython(terminal, pins, *arguments, library=FIRMWARE, folder=None):
    env = {"MICROPYPATH": f"{FAKE_MACHINE}:{library}:.frozen", "PINS": str(pins)}
    command = [need("micropython"), *arguments]
    return subprocess.Popen(
        command, stdin=terminal, stdout=terminal, stderr=terminal, env=env, cwd=folder
    )


def raw_terminal():
    ends = os.openpty()
    tty.setraw(ends[1])
    return ends


class Board:
    """`path` stays the same, though each plugging in makes a new device behind it."""

    def __init__(self, source, path, folder):
        self.source, self.path = source, path
        self.wire = []
        """What the computer has written, each piece with the `time.monotonic` of its arrival."""
        self.cut = False
        """Nothing passes either way, though the port is there and the board has power."""
        self._folder = folder
        self._process = None
        (folder / "log").touch()

    def plug(self):
        self._cable, self._port = raw_terminal()
        self._inner, self._console = raw_terminal()
        self._boot()
        self._relay = threading.Thread(target=self._pass_on, daemon=True)
        self._relay.start()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.symlink_to(os.ttyname(self._port))

    def unplug(self):
        if self._process:
            self.path.unlink()
            self._power_off()
            self._process = None
            self._relay.join()
            for end in (self._cable, self._port, self._inner, self._console):
                os.close(end)

    def reset(self):
        """Restart, with the port still there."""
        self._power_off()
        self._boot()

    def to_computer(self, data):
        os.write(self._console, data)

    def to_board(self, data):
        os.write(self._inner, data)

    def set(self, pin, value):
        (self._folder / "new").write_text(str(value))
        (self._folder / "new").replace(self._folder / str(pin))

    @property
    def commands(self):
        """What the computer has sent, but for pings and the head's targets."""
        lines = b"".join(data for _, data in self.wire[:]).replace(b"\x04", b"").split(b"\n")[:-1]
        return [m for m in map(json.loads, lines) if m["cmd"] not in ("ping", "head")]

    @property
    def pins(self):
        """Each output's level, duty or pulse."""
        return {pin: value for _, pin, value in self._changes()}

    @property
    def way(self):
        """Which way the wheels are turning now, or None."""
        return _way(self.pins)

    @property
    def moves(self):
        """Each finished run of the wheels: its way and its milliseconds."""
        pins, moves, began = {}, [], None
        for ms, pin, value in self._changes():
            pins[pin] = value
            if not began and _way(pins) not in (None, "askew"):  # one side starts first
                began = _way(pins), ms
            elif began and not _way(pins):
                moves.append((began[0], ms - began[1]))
                began = None
        return moves

    @property
    def bridges(self):
        """For each side, the states that its half of the L298N has been through."""
        pins, sides = {}, ([], [])
        for _, pin, value in self._changes():
            pins[pin] = value
            for states, (on, a, b) in zip(sides, SIDES, strict=True):
                state = "braking" if pins.get(a, 0) == pins.get(b, 0) else "driving"
                states.append((state, pins[on]) if pins.get(on) else ("coasting", 0))
        return [[state for state, _ in groupby(states)] for states in sides]

    def _changes(self):
        lines = (self._folder / "log").read_text().split("\n")[:-1]
        return [tuple(map(int, line.split())) for line in lines]

    def _boot(self):
        (self._folder / "main.py").write_text(self.source)
        self.to_computer(BOOT_NOISE)
        self._run_main()

    def _run_main(self):
        """As on a board, the prompt follows it."""
        self._process = micropython(self._console, self._folder, "-i", self._folder / "main.py")

    def _power_off(self):
        self._process.kill()
        self._process.wait()
        (self._folder / "log").write_text("")

    def _pass_on(self):
        for end in (self._cable, self._inner):
            os.set_blocking(end, False)
        while process := self._process:
            if process.poll() == 0:  # Ctrl-D ends this build, where a board starts over
                self._run_main()
            for end in select.select([self._cable, self._inner], [], [], 0.02)[0]:
                with suppress(BlockingIOError):
                    data = os.read(end, 1024)
                    if end == self._cable:
                        self.wire.append((time.monotonic(), data))
                    other = self._inner if end == self._cable else self._cable
                    while data and not self.cut and select.select([], [other], [], 1)[1]:
                        data = data[os.write(other, data) :]


def _way(pins):
    sides = (bool(pins.get(on)) * (pins.get(a, 0) - pins.get(b, 0)) for on, a, b in SIDES)
    return WAYS.get(tuple(sides), "askew")


@contextmanager
def board(source=ROVER, name="board", plugged=True, inputs=None):
    """It appears among the ports that Orbi watches, and can be named as `serial:{board.path}`."""
    with tempfile.TemporaryDirectory() as folder:
        made = Board(source, Path(os.environ["ORBI_SERIAL_FOLDER"], name), Path(folder))
        for pin, value in (inputs or {}).items():
            made.set(pin, value)
        try:
            if plugged:
                made.plug()
            yield made
        finally:
            made.unplug()
