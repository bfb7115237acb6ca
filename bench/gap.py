"""The gap from a person's last voiced sample to the robot's first, for Orbi and for Pipecat."""

import argparse
import json
import os
import secrets
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from common import (
    BRAIN,
    SETTINGS,
    STEP,
    VOICE,
    WHISPER,
    Clip,
    clips,
    levels,
    percentile,
    voiced_span,
)
from floor import floor_ms
from pauses import with_pauses
from timeline import STAGES, draw
from wires import Wired, started, wired

from orbi.contracts.audio import HEARING_RATE

SYSTEMS = ("orbi", "pipecat", "pipecat-fastest")
ORBI = [sys.executable, "-m", "orbi", "--persona", "plain", "--port", "0", "--json"]
AUDIBLE = 0.005
MS_PER_STEP = 1000 * STEP // HEARING_RATE


@dataclass(frozen=True)
class Turn:
    """A gap of None is a miss, and a negative one a cut-off."""

    gap_ms: int | None
    silence_ms: int
    reply_ms: int
    heard: list[str]
    said: str
    stages: dict[str, int]


@contextmanager
def running(system: str, flags: Sequence[str] = (), home: Path | None = None) -> Iterator[Wired]:
    with ExitStack() as stack:
        command = [*ORBI, *flags]
        if system != "orbi":
            key, pipe = secrets.token_hex(), subprocess.PIPE
            child = [sys.executable, "-m", "orbi.brains.engine_child"]
            engine = stack.enter_context(started(child, stdin=pipe, stdout=pipe))
            options = {"model": str(BRAIN), "projector": "", "threads": SETTINGS.threads}
            engine.stdin.write(
                json.dumps(options | {"n_ctx": 4096, "api_keys": [key]}).encode() + b"\n"
            )
            engine.stdin.flush()
            url = json.loads(engine.stdout.readline())["url"]
            os.environ["OMP_NUM_THREADS"] = str(SETTINGS.threads)
            command = [os.environ["PEER_PYTHON"], str(Path(__file__).with_name("peer.py"))]
            command += [
                f"--url={url}/v1",
                f"--key={key}",
                f"--whisper={WHISPER}",
                f"--voice={VOICE}",
            ]
            command += ["--fastest"] * system.endswith("fastest")
        program = stack.enter_context(wired(command, home))
        ready = [line for line in program.lines_until('"ready"', 120) if '"ready"' in line]
        if not ready:
            raise SystemExit(f"{system} did not start.")
        program.console = json.loads(ready[0]).get("message", "").rpartition(" ")[2]
        time.sleep(1.5)
        yield program


def _is_busy(lines: list[str]) -> bool:
    text = "".join(lines)
    states = [line for line in lines if '"state"' in line]
    return text.count('"heard"') > text.count('"turn"') or bool(states and "idle" not in states[-1])


def take_turn(program: Wired, clip: Clip) -> Turn:
    start = program.position
    program.speak(clip.audio)
    lines = program.lines_until('"heard"', 5)
    # After a cut-off, the rest of the clip starts another turn.
    while more := program.lines_until('"turn"', 1 + 20 * _is_busy(lines)):
        lines += more
    person, robot = program.since(start)
    events = [json.loads(line) for line in lines if line.startswith("{")]
    heard = [event["text"] for event in events if event["event"] == "heard"]
    stages = next((event for event in reversed(events) if event["event"] == "turn"), {})
    said = " ".join(event["text"] for event in events if event["event"] == "said")
    began = int(np.flatnonzero(person)[0]) - int(np.flatnonzero(np.abs(clip.audio) > 2**-16)[0])
    ended = (began + voiced_span(clip.audio)[1]) // STEP
    sound = np.flatnonzero(levels(robot) > AUDIBLE)
    if not len(sound):
        return Turn(None, 0, 0, heard, said, stages)
    steps = sound[0] - ended, np.diff(sound, prepend=sound[0]).max(), sound[-1] - sound[0]
    return Turn(*(int(count) * MS_PER_STEP for count in steps), heard, said, stages)


def report(name: str, turns: list[Turn]) -> None:
    answered = [turn for turn in turns if turn.gap_ms is not None and turn.gap_ms >= 0]
    gaps = [turn.gap_ms for turn in answered]
    misses = sum(turn.gap_ms is None for turn in turns)
    print(
        f"{name}: {len(turns)} turns; "
        f"gap median {percentile(gaps, 50)}, 95th {percentile(gaps, 95)}; "
        f"silence in a reply 95th {percentile([t.silence_ms for t in answered], 95)}; "
        f"reply median {percentile([t.reply_ms for t in answered], 50)}; misses {misses}; "
        f"cut-offs {len(turns) - misses - len(answered)}; "
        f"split in two {sum(len(turn.heard) > 1 for turn in turns)}",
        flush=True,
    )


def shares(turns: list[Turn]) -> dict[str, int]:
    """Return the median time of each stage. The rest lies outside the mind."""
    spoken = [turn for turn in turns if turn.gap_ms and turn.stages.get("first_sound_ms")]
    marks = np.array([[0, *(t.stages[key] for key in STAGES), t.gap_ms] for t in spoken])
    names = [*STAGES.values(), "detector lag and buffers"]
    return dict(zip(names, map(round, np.median(np.diff(marks), axis=0)), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="clips, each with a manifest.jsonl")
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=SYSTEMS)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--turns", type=int, default=10, help="in each run")
    parser.add_argument("--long", type=int, default=50, help="turns that the last run goes on to")
    parser.add_argument("--pauses", action="store_true", help="put a pause inside each sentence")
    parser.add_argument("--picture", type=Path, help="draw Orbi's median turn in this SVG file")
    parser.add_argument("--home", type=Path, help="give Orbi a copy of this home, with its memory")
    args = parser.parse_args()
    spoken = [clip for clip in clips(*args.folders) if voiced_span(clip.audio)]
    spoken = with_pauses(spoken, args.turns * args.runs) if args.pauses else spoken
    results: dict[str, list[Turn]] = {system: [] for system in args.systems}
    for run in range(args.runs):
        for system in args.systems:
            goes_on = run == args.runs - 1 and system != "pipecat-fastest"
            count = max(args.turns, args.long) if goes_on else args.turns
            with running(system, home=args.home) as program:
                take_turn(program, spoken[-1])  # not counted: it warms every model
                turns = []
                for clip in islice(cycle(spoken), run * args.turns, run * args.turns + count):
                    turns.append(take_turn(program, clip))
                    print(system, clip.name, turns[-1], file=sys.stderr, flush=True)
            results[system] += turns[: args.turns]
            report(f"{system}, run {run + 1}", turns[: args.turns])
            if count > args.turns:
                report(f"{system}, turns {count - 9} to {count}", turns[-10:])
    for system, turns in results.items():
        report(system, turns)
    if args.home:
        for name, recalled in (("recalled nothing", False), ("recalled", True)):
            report(name, [t for t in results["orbi"] if bool(t.stages.get("recalled")) == recalled])
    if "orbi" in results and not args.pauses:
        print("Orbi's stages:", stages := shares(results["orbi"]))
        print("floor:", floor := floor_ms(spoken), "in all", sum(floor.values()))
        if args.picture:
            args.picture.write_text(draw(stages))


if __name__ == "__main__":
    main()
