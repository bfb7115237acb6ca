"""Time and memory as the memories grow: import, start, the per-turn look-up, and forgetting."""

import argparse
import random
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from datetime import datetime, timedelta
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import psutil
from locomo import conversations, import_into, orbi_memory

from orbi.app.memory import open_memory
from orbi.config import load_settings
from orbi.memory.diary import Diary

QUESTIONS = 300


def made_up(sentences: list[list[str]], start: int, end: int) -> list[dict[str, str]]:
    """Join runs of real words, so that they are as common or as rare as in real talk."""
    chance, lines = random.Random(start), []
    for number in range(start, end):
        runs = [chance.choice(sentences) for _ in range(2)]
        words = [word for run in runs for word in run[chance.randrange(len(run) - 3) :][:4]]
        time = datetime(2015, 1, 1) + timedelta(hours=number // 20, minutes=number % 20)
        lines.append({"text": " ".join(words), "speaker": "user", "time": str(time)})
    return lines


def look_ups(home: Path, questions: list[str]) -> str:
    """In a fresh process, as the robot does them."""
    start = time.perf_counter()
    with closing(open_memory(load_settings(home=home), print)) as store:
        diary, times = Diary(store, True, lambda: True, print), []
        diary.recollect("Ready?", ())
        opened = time.perf_counter() - start
        for question in questions:
            start = time.perf_counter()
            diary.recollect(question, ())
            times.append(1000 * (time.perf_counter() - start))
    return (
        f"start {opened:.2f} s; look-up median {np.median(times):.1f} ms, 95th "
        f"{np.percentile(times, 95):.1f} ms; {psutil.Process().memory_info().rss / 1e6:.0f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path, help="LoCoMo's JSON file, for words and questions")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--keep", type=Path, help="build the memory in this folder, and leave it")
    args = parser.parse_args()
    talks = conversations(args.locomo)
    sentences = [w for talk in talks for t in talk.turns if len(w := t["text"].split()) > 4]
    questions = random.Random(0).sample([q for talk in talks for q, _ in talk.questions], QUESTIONS)
    with tempfile.TemporaryDirectory() as folder:
        home, size, importing = args.keep or Path(folder), 0, 0.0
        for goal in args.sizes:
            lines, start = made_up(sentences, size, goal), time.perf_counter()
            import_into(home, lines)
            size, importing = goal, importing + time.perf_counter() - start
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                measured = fresh.submit(look_ups, home, questions).result()
            identity, start = orbi_memory(home, "add", "To be erased.").strip(), time.perf_counter()
            orbi_memory(home, "forget", identity)
            disk = sum(file.stat().st_size for file in home.iterdir()) / 1e6
            print(
                f"{size:,}: import {importing:.0f} s; {measured}; "
                f"forget {time.perf_counter() - start:.1f} s; {disk:.0f} MB on disk",
                flush=True,
            )


if __name__ == "__main__":
    main()
