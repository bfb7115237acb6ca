"""Tools for a scripted brain to write, and ways to watch a robot write and use them."""

import os
from pathlib import Path

from orbi.contracts.tools import ToolCall
from orbi.fakes.brain import Step

DOUBLE = 'def double(n: int):\n    """Double a number."""\n    return n * 2'
DOUBLE_CASES = "assert double(2) == 4\nassert double(5) == 5 * 2"
DOUBLE_AGAIN = "def solve(n: int):\n    return n + n"
DOUBLING = [DOUBLE, DOUBLE_CASES, DOUBLE_AGAIN]


def folder():
    return Path(os.environ["ORBI_HOME"]) / "tools"


def put(name, body, parameters=""):
    """Write a tool by hand."""
    folder().mkdir(parents=True, exist_ok=True)
    lines = [f"def {name}({parameters}):", '"""Do a thing."""', *body.splitlines()]
    (folder() / f"{name}.py").write_text("\n    ".join(lines) + "\n")


def writes(*code, task="double a number"):
    return Step(calls={"write_tool": {"task": task}}, code=list(code))


async def outcome(rig):
    """Return the notice that ends the writing."""
    await rig.robot.workshop.finished()
    return [n.message for n in rig.of("notice") if n.message.startswith(("No tool", "The new"))][-1]


async def use(rig, name, /, **arguments):
    return (await rig.robot.tools.call(ToolCall("", name, arguments))).text


def offered(rig):
    return {spec.name: spec for spec in rig.robot.tools.specs if spec.source == "workshop"}
