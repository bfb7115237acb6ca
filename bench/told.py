"""Asks the real brain, after a restart, for facts told in passing and for things never told."""

import argparse
import asyncio
import re
import sys
import tempfile
import tomllib
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from orbi.app.robot import Robot, open_robot
from orbi.app.wiring import Wiring
from orbi.config import load_settings
from orbi.contracts.events import Event, Events, Said, ToolUsed

ADMITS = re.compile(
    r"(haven't|never|didn't) (told|said|tell|say)|don't know|not sure|^$", re.IGNORECASE
)
Ask = Callable[[str], Awaitable[str]]


@asynccontextmanager
async def talking(home: Path, persona: str) -> AsyncIterator[tuple[Robot, Ask]]:
    events, seen = Events(), list[Event]()
    with events.subscribed(seen.append):
        async with open_robot(load_settings(home=home, persona=persona), events, Wiring()) as robot:

            async def ask(words: str) -> str:
                seen.clear()
                await robot.conversation.say(words)
                await robot.conversation.idle()
                said = " ".join(event.text for event in seen if isinstance(event, Said))
                calls = [(e.name, e.arguments, e.result) for e in seen if isinstance(e, ToolUsed)]
                print(words, "->", said, *calls, file=sys.stderr, flush=True)
                return said

            yield robot, ask


async def measure(cases: dict[str, list], home: Path, persona: str) -> None:
    if not (home / "memory.jsonl").exists():
        async with talking(home, persona) as (robot, ask):
            for words, _, _ in cases["told"]:
                await ask(words)
            while await robot.consolidation.step():
                pass
    # The two kinds are mixed, since a small model copies its last few replies.
    questions = [(n, question, right) for n, (_, question, right) in enumerate(cases["told"])]
    spacing = len(questions) / len(cases["untold"])
    questions += [((n + 0.75) * spacing, q, "") for n, q in enumerate(cases["untold"])]
    right = invented = 0
    async with talking(home, persona) as (_, ask):
        for _, question, pattern in sorted(questions):
            said = await ask(question)
            right += bool(pattern and re.search(pattern, said, re.IGNORECASE))
            invented += not (pattern or ADMITS.search(said))
    print(f"right: {right} of {len(cases['told'])}; invented: {invented} of {len(cases['untold'])}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=Path, default=Path(__file__).with_name("told.toml"))
    parser.add_argument("--persona", default="orbi")
    parser.add_argument("--keep", type=Path, help="a home to keep; one with a memory is not told")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        cases = tomllib.loads(args.cases.read_text(encoding="utf-8"))
        asyncio.run(measure(cases, args.keep or Path(home), args.persona))


if __name__ == "__main__":
    main()
