"""Running `orbi` as a user does."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest

ORBI = [sys.executable, "-m", "orbi"]
FAKES = {"ORBI_BRAIN": "scripted", "ORBI_EARS": "fake", "ORBI_VOICE": "fake"}


def need(program):
    return shutil.which(program) or pytest.skip(f"{program} is not installed")


def run(*arguments, typed="", **variables):
    command = [*ORBI, *map(str, arguments)]
    typed = typed if isinstance(typed, bytes) else typed.encode()
    done = subprocess.run(command, input=typed, capture_output=True, env=os.environ | variables)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    return done


def events(output, kind):
    return [event for event in map(json.loads, output.splitlines()) if event["event"] == kind]


def said(output):
    return " ".join(event["text"] for event in events(output, "said"))


class Running(subprocess.Popen):
    def type(self, line):
        self.stdin.write(f"{line}\n")
        self.stdin.flush()

    def until(self, kind, **fields):
        """Return the output up to and including the next such event."""
        lines = []
        for line in self.stdout:
            lines.append(line)
            if ({"event": kind} | fields).items() <= json.loads(line).items():
                return "".join(lines)
        raise AssertionError(f"Orbi ended before a {kind} event: {lines} {self.stderr.read()}")


@contextmanager
def running(*arguments, **variables):
    pipe = subprocess.PIPE
    command = [*ORBI, *map(str, arguments), "--json"]
    env = os.environ | variables
    with Running(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True, env=env) as process:
        try:
            yield process
        finally:
            process.kill()
