"""Tools on the shelf, in a running robot."""

from dataclasses import astuple

import psutil
import pytest
from rig import robot, until
from workshops import folder, offered, put, use

from orbi.contracts.body import Body
from orbi.contracts.errors import OrbiError
from orbi.contracts.stage import Halt
from orbi.contracts.tools import Tool, ToolResult
from orbi.fakes.brain import Step

pytestmark = pytest.mark.usefixtures("no_leaked_tasks")
FAULTY = {
    "while True: pass": "ran for too long",
    "return 'x' * 10**10": "more than 64 MB",
    "return open('notes.txt').read()": "has no files",
    "import socket": "No module named 'socket'",
    "import os\nreturn os.getenv('HOME')": "not supported",
    "for _ in range(10_000): move('left', 0)": "more than 100 calls",
    "return faulty()": "called itself",
    "return eval('move')('left', 90)": "NameError",
    "move('forward', float('nan'))": "not plain data",
    "move('up', 1)": "wrong arguments",
}


def workers():
    return [child for child in psutil.Process().children() if child.name().startswith("monty")]


def notices(rig):
    return " ".join(event.message for event in rig.of("notice"))


@pytest.mark.parametrize(("body", "error"), FAULTY.items())
async def test_a_faulty_tool_ends_in_a_clear_error_and_talk_goes_on(body, error):
    put("faulty", body)
    async with robot(Step(calls={"faulty": {}}), "It broke.", sound=False) as rig:
        start = astuple(rig.pose)
        await rig.turn("Try it.")
        *inner, last = rig.of("tool")
        assert last.result.startswith("Error: ") and error in last.result and len(inner) <= 100
        assert rig.texts("said") == ["It broke."] and astuple(rig.pose) == start
    await until(lambda: not workers())


async def test_interruptions_leave_no_worker_and_are_no_failures():
    put("spin", "show_eye()\nwhile True: pass")
    async with robot(*[Step(calls={"spin": {}})] * 3, sound=False) as rig:
        for _ in range(3):
            rig.events.clear()
            await rig.type("Spin.")
            await until(lambda: rig.of("tool"))
            await rig.robot.conversation.interrupt()
        assert "spin" in offered(rig)
        await until(lambda: not workers())


async def test_three_failures_in_a_row_disable_it_until_it_is_changed():
    put("ratio", "return 1 / n", "n: int")
    async with robot(sound=False) as rig:
        for n in (0, 0, 1, 0, 0):
            await use(rig, "ratio", n=n)
        assert "ZeroDivisionError on line 3" in await use(rig, "ratio", n=0)
        assert not offered(rig) and "failed 3 times in a row" in notices(rig)
        put("ratio", "return n and 1 / n", "n: int")
        assert await use(rig, "ratio", n=0) == "Tell the user that it is 0."


async def test_another_tools_failure_is_not_held_against_it():
    async def ping() -> ToolResult:
        """Ask the lamp."""
        raise OrbiError("The lamp is off line.")

    put("check", "return ping()")
    async with robot(sound=False) as rig:
        with rig.robot.assembly.joined(0, "lamp", Body(tools=(Tool.of(ping),))):
            for _ in range(4):
                assert "off line" in await use(rig, "check")
        assert not offered(rig)


async def test_the_limits_on_moving_hold_and_a_refused_move_is_not_hidden():
    put("dash", "move('forward', 500)\nreturn 'Dashed.'")
    put("outer", "return dash()")
    async with robot(sound=False, most_move_cm=10) as rig:
        assert offered(rig)["outer"].moves
        assert await use(rig, "dash") == "Dashed. Moved forward 10 cm, the limit for one move."
        rig.robot.stage.send(Halt(True))
        before = astuple(rig.pose)
        assert "emergency stop" in await use(rig, "outer") and astuple(rig.pose) == before


async def test_it_has_no_power_that_the_model_lacks(tmp_path):
    (tmp_path / "still.toml").write_text('name = "S"\nprompt = "Hi."\nwithout_tools = ["move"]')
    put("dash", "move('forward', 5)")
    put("breed", "write_tool('anything')")
    put("wipe", "forget('everything')")
    put("tick", "tock()")
    put("tock", "tick()")
    put("move", "return 1")
    async with robot(sound=False, persona="still.toml") as rig:
        assert not offered(rig)
        assert "wipe is not offered" in notices(rig) and "one of Orbi's own" in notices(rig)


async def test_only_the_function_acts_and_only_when_it_is_called(capfd):
    folder().mkdir(parents=True)
    code = 'def nudge():\n    """Nudge."""\n    print("hi")\n    move("left", 1)\n'
    cases = 'assert nudge() == [\n    move("left", 1)]\nif __name__ == "__main__":\n    nudge()\n'
    (folder() / "nudge.py").write_text(code + cases, encoding="utf-8-sig", newline="\r\n")
    async with robot(sound=False) as rig:
        assert await use(rig, "nudge") == "Turned left 1 degrees."
        (folder() / "nudge.py").write_text(f"{code}nudge()")
        assert (await use(rig, "nudge")).startswith("Error") and len(rig.of("tool")) == 1
    assert "hi" not in capfd.readouterr().out


async def test_types_become_the_schema():
    put(
        "pick",
        "return [way, many, label]",
        "way: Literal['a', 'b'], many: list[int], label: str | None = None",
    )
    async with robot(sound=False) as rig:
        assert await use(rig, "pick", way="a", many=[1]) == "['a', [1], None]"
        for wrong in ({"way": "c", "many": []}, {"way": "a", "many": ["1"]}, {"way": "a"}):
            assert "wrong arguments" in await use(rig, "pick", **wrong)


async def test_only_the_latest_uses_are_kept(monkeypatch):
    monkeypatch.setattr("orbi.workshop.shelf.MOST_USES_KEPT", 2)
    put("number", "return int(text)", "text: str")
    async with robot(sound=False) as rig:
        for text in ("1", "2", "a secret"):
            await use(rig, "number", text=text)
        uses = rig.robot.workshop.keeper.shown("number")["uses"]
    assert [one["outcome"] for one in uses] == ["Done.", "ValueError on line 3."]


async def test_a_failure_tells_what_moved_first_and_the_memory_is_out_of_reach():
    put("lurch", "move('left', 5)\nraise ValueError('oops')")
    put("snoop", "return recall('dog')")
    async with robot(sound=False) as rig:
        told = await use(rig, "lurch")
        assert told.startswith("Error: ") and "oops" in told and "Turned left 5 degrees." in told
        assert "snoop" not in offered(rig)
