import asyncio
import json

import numpy as np
import pytest
import soxr
from programs import run

from orbi.app.robot import open_robot
from orbi.app.wiring import Wiring
from orbi.config import load_settings
from orbi.contracts.events import Events
from orbi.contracts.speech import Chunk
from orbi.memory.manner import manner, prosody

pytestmark = [pytest.mark.models, pytest.mark.usefixtures("store")]


def test_search_finds_by_meaning():
    for fact in ("My dog is called Biscuit.", "The boiler is noisy.", "I work as a midwife."):
        run("memory", "add", fact)
    output = run("memory", "search", "-k", "1", "--json", typed="pet\nprofession\n").stdout
    best = [json.loads(line)["hits"][0]["text"] for line in output.splitlines()]
    assert best == ["My dog is called Biscuit.", "I work as a midwife."]


async def test_the_real_brain_draws_facts_merges_repeats_and_supersedes():
    async with open_robot(load_settings(), Events(), Wiring()) as robot:
        for words in ("I live in Oslo.", "Ha, good one.", "I live in Oslo.", "I moved to Porto."):
            robot.diary.heard(words, None)
        for words in ("I'm allergic to nuts.", "I'm allergic to cats."):
            robot.diary.heard(words, None)
        while await robot.consolidation.step():
            pass
        cats, nuts, porto, oslo = robot.diary.store.find("", ["semantic"], 10)
        [note] = robot.diary.recollect("Where do I live?", ()).notes
    assert "Oslo" in oslo.record.text
    assert (oslo.superseded_by, oslo.confidence > porto.confidence) == (porto.record.id, True)
    assert "Porto" in note
    assert not (cats.superseded_by or nuts.superseded_by or porto.superseded_by)


def test_a_real_voice_is_measured_as_loud_and_hurried_or_quiet_and_slow(voice):
    def sounded(text, gain=1.0, speed=1.0):
        audio = asyncio.run(voice.speak(Chunk(text, "sentence")))
        return prosody(soxr.resample(audio, 24_000 * speed, 16_000) * np.float32(0.3 * gain), text)

    usual = [
        sounded(f"I think that we should go to the {p} today.") for p in ("park", "shop", "zoo")
    ]
    words = "I think that we should stay at home today."
    assert manner(sounded(words), usual) is None
    assert manner(sounded(words, 3, 1.6), usual) == "loud, hurried, high-pitched"
    assert manner(sounded(words, 0.3, 0.62), usual).startswith("quiet, slow")
