"""Runs a voice program against a private PulseAudio, and records both sides on one clock."""

import os
import queue
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np

from orbi.contracts.audio import HEARING_RATE, Samples, from_pcm, to_pcm

RAW = ["--raw", "--format=s16le", f"--rate={HEARING_RATE}"]


@contextmanager
def started(command: list[str], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


class Wired:
    """A running program: speak into its microphone, read its lines, and get the recording."""

    def __init__(self, pid: int, output: IO[bytes], recording: Path, env: dict[str, str]) -> None:
        self.pid = pid
        self.console = ""
        self._recording, self._env = recording, env
        self._lines: queue.Queue[str] = queue.Queue()
        threading.Thread(target=self._read, args=[output], daemon=True).start()

    @property
    def position(self) -> int:
        return self._recording.stat().st_size // 4

    def speak(self, audio: Samples) -> None:
        command = ["pacat", *RAW, "--channels=1", "--device=person"]
        subprocess.run(command, input=to_pcm(audio), env=self._env, check=True)

    def lines_until(self, mark: str, seconds: float) -> list[str]:
        """Return the lines so far, waiting that long for one that holds the mark."""
        lines, deadline = [], time.monotonic() + seconds
        try:
            while True:
                done = any(mark in line for line in lines)
                lines.append(
                    self._lines.get(timeout=0 if done else max(0, deadline - time.monotonic()))
                )
        except queue.Empty:
            return lines

    def since(self, position: int) -> tuple[Samples, Samples]:
        """Return what the microphone and the speaker have carried."""
        with self._recording.open("rb") as file:
            file.seek(4 * position)
            pcm = file.read()
        person, robot = np.ascontiguousarray(from_pcm(pcm[: len(pcm) // 4 * 4]).reshape(-1, 2).T)
        return person, robot

    def _read(self, output: IO[bytes]) -> None:
        for line in output:
            self._lines.put(line.decode())


@contextmanager
def wired(command: list[str], home: Path | None = None) -> Iterator[Wired]:
    """The person is the left channel of a sink that goes nowhere, and the robot the right.

    The program gets a copy of `home`, or an empty one.
    """
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if home:
            shutil.copytree(home, folder / "home")
        (folder / "asound.conf").write_text("pcm.!default pulse\npcm.pulse.type pulse\n")
        env = os.environ | {
            "ALSA_CONFIG_PATH": str(folder / "asound.conf"),
            "PULSE_SERVER": f"unix:{folder}/native",
            "PULSE_SINK": "robot",
            "PULSE_SOURCE": "microphone",
            "ORBI_HOME": str(folder / "home"),
        }
        one = "channel_map=mono channels=1 remix=no master_channel_map=front"
        modules = [
            f"native-protocol-unix auth-anonymous=1 socket={folder}/native",
            f"null-sink sink_name=both channels=2 rate={HEARING_RATE} norewinds=1",
            f"remap-sink master=both sink_name=person {one}-left",
            f"remap-sink master=both sink_name=robot {one}-right",
            f"remap-source master=both.monitor source_name=microphone {one}-left",
        ]
        daemon = ["pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no"]
        daemon += [f"--load=module-{module}" for module in modules]
        private = dict.fromkeys(("HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"), str(folder))
        private["DBUS_SESSION_BUS_ADDRESS"] = f"unix:path={folder}/none"
        quiet = subprocess.DEVNULL
        server = stack.enter_context(started(daemon, env=env | private, stderr=quiet))
        while subprocess.call(["pactl", "info"], env=env, stdout=quiet, stderr=quiet):
            if server.poll() is not None:
                raise SystemExit("PulseAudio did not start.")
        recording = folder / "both.raw"
        record = ["parec", *RAW, "--channels=2", "--device=both.monitor", "--latency-msec=10"]
        stack.enter_context(
            started(record, env=env, stdout=stack.enter_context(recording.open("wb")))
        )
        program = stack.enter_context(
            started(command, env=env, stdout=subprocess.PIPE, stderr=quiet)
        )
        assert program.stdout
        yield Wired(program.pid, program.stdout, recording, env)
