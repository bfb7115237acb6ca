"""Kills a process that is remembering and forgetting, at random, and counts what is lost."""

import argparse
import os
import random
import signal
import tempfile
import time
from contextlib import closing
from itertools import count
from pathlib import Path

from orbi.app.wiring import local_time
from orbi.memory.store import MemoryStore


def work(path: Path, pipe: int, seed: int) -> None:
    """Each line is written after what it tells of, or for "forgetting", before."""
    store, chance = MemoryStore(path, local_time, lambda _: None), random.Random(seed)
    for number in count():
        record = store.add(f"Secret w{seed}x{number}y.", "semantic")
        os.write(pipe, f"kept {record.text[7:-1]}\n".encode())
        if chance.random() < 0.3:
            os.write(pipe, f"forgetting {record.text[7:-1]}\n".encode())
            store.erase([record])
            os.write(pipe, f"forgot {record.text[7:-1]}\n".encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    chance, told, lost, leaked, mid_forget = random.Random(0), {}, set(), set(), 0
    with tempfile.TemporaryDirectory() as home:
        path = Path(home, "memory.jsonl")
        for seed in range(kills := parser.parse_args().kills):
            reading, writing = os.pipe()
            if not (child := os.fork()):
                try:
                    work(path, writing, seed)
                finally:
                    os._exit(1)
            os.close(writing)
            time.sleep(chance.uniform(0, 0.15))
            os.kill(child, signal.SIGKILL)
            if not os.WIFSIGNALED(os.waitpid(child, 0)[1]):
                raise SystemExit("The worker failed by itself.")
            with os.fdopen(reading) as pipe:
                lines = [line.split() for line in pipe]
            told |= {word: state for state, word in lines}
            mid_forget += bool(lines) and lines[-1][0] == "forgetting"
            with closing(MemoryStore(path, local_time, lambda _: None)) as store:
                live = {entry.record.text[7:-1] for entry in store.live()}
                files = b"".join(file.read_bytes() for file in Path(home).iterdir())
            lost |= {word for word, state in told.items() if state == "kept"} - live
            leaked |= {w for state, w in lines if state == "forgot" and w.encode() in files}
    kept = sum(state == "kept" for state in told.values())
    print(
        f"{kills} kills, {mid_forget} during a forget: lost {len(lost)} of {kept} acknowledged; "
        f"forgotten text left in any file: {len(leaked)}"
    )


if __name__ == "__main__":
    main()
