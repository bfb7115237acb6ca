"""Warm start, CPU while idle, and the memory of all processes after a look."""

import asyncio
import time

import psutil
import soxr
from common import SETTINGS, VOICE
from gap import ORBI
from wires import wired

from orbi.contracts.audio import HEARING_RATE, SPEAKING_RATE
from orbi.contracts.speech import Chunk
from orbi.speech.piper import Piper

IDLE_SECONDS = 10


def family(pid: int) -> list[psutil.Process]:
    return [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]


def cpu_seconds(pid: int) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in family(pid))


def main() -> None:
    words = Chunk("What colour is the thing in front of you?", "sentence")
    question = asyncio.run(Piper(VOICE, SETTINGS.threads).speak(words))
    for run in range(4):
        with wired(ORBI) as orbi:
            start = time.perf_counter()
            orbi.lines_until('"ready"', 120)
            if run:  # the first fills the caches
                print(f"warm start: {time.perf_counter() - start:.1f} s", flush=True)
            if run == 3:
                time.sleep(2)
                orbi.speak(soxr.resample(question, SPEAKING_RATE, HEARING_RATE))
                if not any('"see"' in line for line in orbi.lines_until('"turn"', 60)):
                    raise SystemExit("Orbi did not look.")
                resident = sum(process.memory_info().rss for process in family(orbi.pid))
                print(f"resident after a look: {resident / 1e9:.2f} GB")
                time.sleep(2)
                before = cpu_seconds(orbi.pid)
                time.sleep(IDLE_SECONDS)
                print(f"idle: {(cpu_seconds(orbi.pid) - before) / IDLE_SECONDS:.1%} of a core")


if __name__ == "__main__":
    main()
