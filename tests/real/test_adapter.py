"""The shipped adapter, on the real engine."""

from contextlib import AsyncExitStack

import pytest
from programs import events, run

from orbi.app.brains import embedded_brain
from orbi.app.evaluating import evaluate
from orbi.config import load_settings
from orbi.contracts.brain import Chore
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


def test_a_second_timer_leaves_the_first_until_one_is_cancelled():
    typed = "Set the timer for 3 hours.\nSet a timer for 5 minutes.\nCancel the 5 minute timer.\n"
    calls = events(run("chat", "--json", typed=typed).stdout, "tool")
    assert [call["name"] for call in calls] == ["remind", "remind", "cancel_reminder"]
