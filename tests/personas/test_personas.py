import os
import re
from pathlib import Path

import numpy as np
import pytest
from programs import FAKES, run
from rig import VIRTUAL_TIME, robot

from orbi.brains.compact import CompactDialect
from orbi.fakes.brain import Step
from orbi.fakes.sound import fake_speech

pytestmark = VIRTUAL_TIME[:1]


@pytest.mark.parametrize("persona", ["orbi", "rocky", "jibo", "plain"])
async def test_each_persona_talks_and_only_plain_is_unprocessed(persona):
    async with robot("Hello.", persona=persona) as rig:
        await rig.turn("Hi.")
    assert rig.texts("said") == ["Hello."]
    voice = fake_speech("Hello.", 24_000)
    assert np.array_equal(rig.tape.recording[: len(voice)], voice) == (persona == "plain")
    assert not re.search(
        r"\bMy \w+ is|user's \w+ is", CompactDialect().transcript(rig.brain.prompts[0])
    )


async def test_jibo_waits_for_his_name():
    async with robot("Yes?", persona="jibo") as rig:
        await rig.speak("Hello there.", 2)
        await rig.spoken_turn("Hey Jibo.")
    assert rig.texts("heard") == ["Hey Jibo."]


async def test_rocky_has_his_tics_turns_to_a_voice_and_cannot_see():
    async with robot("Is the sky a lid?", persona="rocky") as rig:
        await rig.spoken_turn("Hello there, friend.")
        assert rig.posture.yaw < -12
    assert rig.texts("said") == ["Is sky lid, question?"]
    assert "see" not in [tool.name for tool in rig.brain.prompts[0].tools]
    assert "Nile" not in CompactDialect().transcript(rig.brain.prompts[0])


async def test_rocky_asks_a_noted_question_now_and_then_and_never_twice():
    noting = Step(calls={"wonder": {"question": "What is snow?"}})
    async with robot(noting, "Hm.", "Hm.", "What is snow?", persona="rocky") as rig:
        for _ in range(5):
            await rig.turn("Hello.")
        assert [note for note in rig.notes() if "ask" in note] == ["If it fits, ask: What is snow?"]
    async with robot(persona="rocky") as rig:
        for _ in range(3):
            await rig.turn("Hello.")
        assert rig.notes()[-1] == "If it fits, ask: Why do humans sleep?"


@pytest.mark.parametrize("like", [[], ["--like", "rocky"]])
def test_a_new_persona_runs_as_it_is_and_is_never_overwritten(like):
    assert run("persona", "new", "Mr Pip", *like).returncode == 0
    done = run("chat", "--persona", "mr-pip", typed="Hi.\n", **FAKES)
    assert "Mr Pip: You said: Hi." in done.stdout
    assert "mr-pip" in run("persona").stdout
    assert "already" in run("persona", "new", "mr pip").stderr


def test_a_name_cannot_reach_outside_the_folder():
    assert "cannot name" in run("persona", "new", "../x").stderr
    assert not Path(os.environ["ORBI_HOME"], "x.toml").exists()


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("[effects]\nsemitone = 2", "Did you mean semitones?"),
        ('[effects]\nwake_phrase = "Hi"', "Move wake_phrase above"),
        ("[effects]\nsemitones = nan", "effects.semitones"),
        ('without_tools = ["moev"]', "did you mean 'move'?"),
    ],
)
def test_a_mistake_in_a_persona_is_named(text, fix):
    Path("p.toml").write_text(f'name = "P"\nprompt = "P"\n{text}')
    assert fix in run("chat", "--persona", "p.toml", **FAKES).stderr
