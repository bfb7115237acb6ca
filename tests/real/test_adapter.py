"""The shipped adapter, on the real engine."""

from contextlib import AsyncExitStack
from pathlib import Path

import pytest

from orbi.app.brains import embedded_brain
from orbi.app.evaluating import evaluate
from orbi.app.robot import open_robot
from orbi.app.wiring import Wiring
from orbi.config import load_settings
from orbi.contracts.brain import Chore
from orbi.contracts.events import Events
from orbi.evaluation.cases import chosen, shipped_cases

pytestmark = [pytest.mark.models, pytest.mark.usefixtures("store")]


async def test_it_still_understands_the_prompt_that_the_robot_writes():
    report = await evaluate(load_settings(), chosen(shipped_cases("tuning"), ["decisions"], 16))
    assert report.figures["decisions"].count >= 14


async def test_it_is_taken_off_for_a_chore():
    chore = Chore("Write Python.", (), "A function that doubles x.", (), 24, code=True)
    answers = []
    for adapter in ("auto", "none"):
        async with AsyncExitStack() as stack:
            answers.append(
                await embedded_brain(load_settings(adapter=adapter), stack).complete(chore)
            )
    assert "def " in answers[0]
    assert answers[0] == answers[1]


@pytest.mark.parametrize(("adapter", "is_offered"), [("auto", True), ("none", False)])
async def test_a_memory_that_is_only_near_goes_to_a_brain_that_can_sift_it(adapter, is_offered):
    persona = 'name = "Pip"\nprompt = "You are Pip."\ncues = []\ntools = []\n'
    Path("pip.toml").write_text(persona)
    settings = load_settings(adapter=adapter, persona="pip.toml")
    async with open_robot(settings, Events(), Wiring()) as robot:
        robot.diary.heard("My manager Denise moved the meeting yet again.", None)
        [note] = robot.diary.recollect("Who's my boss?", ()).notes
    assert ("Denise" in note) == is_offered
