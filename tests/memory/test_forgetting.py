import asyncio
import os
from pathlib import Path

import pytest
from rig import VIRTUAL_TIME, robot

from orbi.app.wiring import local_time
from orbi.contracts.errors import OrbiError
from orbi.fakes.brain import Step
from orbi.memory.consent import matching
from orbi.memory.store import MemoryStore

pytestmark = VIRTUAL_TIME
TOLD = "My dog is called Zanzibar."


def anywhere(word):
    """Whether any file holds it, the index and its write-ahead file included."""
    files = Path(os.environ["ORBI_HOME"]).iterdir()
    return any(word.encode() in file.read_bytes().lower() for file in files)


def forgetting(what):
    return Step(calls={"forget": {"what": what}}), "Shall I erase what you said of your dog?"


async def test_after_a_yes_it_is_gone_from_every_file_and_the_history():
    async with robot("Zanzibar, lovely!", "Ask Zanzibar.", *forgetting("my dog"), "Done.") as rig:
        rig.brain.answers[TOLD] = "Fact: The user's dog is called Zanzibar."
        rig.brain.answers[f"{TOLD} I like kites."] = "The user likes kites and the dog Zanzibar."
        await rig.turn(TOLD)
        await rig.turn("I like kites.")
        await asyncio.sleep(700)
        assert sum("Zanzibar" in entry.record.text for entry in rig.robot.diary.store.live()) == 5
        await rig.turn("Forget my dog Zanzibar.")
        assert TOLD in rig.of("tool")[0].result
        assert anywhere("zanzibar")
        await rig.turn("Yes, please.")
        assert (anywhere("zanzibar"), anywhere("kites")) == (False, True)
        assert rig.notes()[-1] == "Erased."
        await rig.turn("Hello.")
        assert "Zanzibar" not in str(rig.brain.prompts[-1])
        assert all(f.stat().st_mode & 0o77 == 0 for f in Path(os.environ["ORBI_HOME"]).iterdir())


@pytest.mark.parametrize("answer", ["No.", "Yes, but not that.", "Forget it.", "Okay?", "Please"])
async def test_anything_but_a_plain_yes_erases_nothing_now_or_later(answer):
    async with robot("Oh.", *forgetting("dog")) as rig:
        for words in (TOLD, "Forget my dog.", answer, "Yes."):
            await rig.turn(words)
    assert "Nothing was erased." in rig.notes()
    assert anywhere("zanzibar")


@pytest.mark.parametrize("reply", ["Done.", "Okay. Anything else?", "Keep your dog?"])
async def test_a_yes_to_another_question_erases_nothing(reply):
    async with robot("Oh.", forgetting("dog")[0], reply) as rig:
        for words in (TOLD, "Forget my dog.", "Okay."):
            await rig.turn(words)
    assert anywhere("zanzibar")


async def test_a_yes_that_goes_on_is_no_yes():
    async with robot("Oh.", *forgetting("dog")) as rig:
        await rig.turn(TOLD)
        await rig.turn("Forget my dog.")
        await rig.speak("Yes.", then_silence=0.3)
        await rig.spoken_turn("No, wait.")
    assert anywhere("zanzibar")


@pytest.mark.parametrize("what", ["the last hour", "what I just said"])
async def test_the_last_hour_or_the_last_words_go_and_what_came_before_stays(what):
    async with robot() as rig:
        await rig.turn("I like kites.")
    async with robot("Oh.", *forgetting(what), later=3700) as rig:
        for words in (TOLD, f"Forget {what}.", "Yes."):
            await rig.turn(words)
    assert (anywhere("zanzibar"), anywhere("kites")) == (False, True)


async def test_off_the_record_nothing_is_kept_not_even_the_request():
    off, on = (Step(calls={"off_the_record": {"off": value}}) for value in (True, False))
    saving = Step(calls={"remember": {"fact": TOLD}})
    async with robot(off, "Okay.", saving, "Zanzibar!", on, "Okay.") as rig:
        for words in (f"Off the record: {TOLD}", TOLD, "Back on.", "I like kites."):
            await rig.turn(words)
    assert (anywhere("zanzibar"), anywhere("kites")) == (False, True)
    assert "Zanzibar" not in str(rig.brain.prompts[-1])


async def test_a_late_yes_erases_nothing():
    async with robot("Oh.", *forgetting("dog"), sound=False) as rig:
        await rig.turn(TOLD)
        await rig.turn("Forget my dog.")
        await asyncio.sleep(130)
        await rig.turn("Okay.")
    assert anywhere("zanzibar")


async def test_a_reply_made_from_a_recall_on_another_day_goes_too():
    async with robot() as rig:
        fact = rig.robot.diary.store.add(TOLD, "semantic")
    recalling = Step(calls={"recall": {"topic": "dog"}})
    async with robot(recalling, "Zanzibar.", later=86_400) as rig:
        await rig.turn("Well?")
        rig.robot.diary.store.erase([fact])
        assert not anywhere("zanzibar")


async def test_a_topic_takes_all_that_names_it_and_nothing_else(tmp_path):
    store = MemoryStore(tmp_path / "memory.jsonl", local_time, print)
    for text in ("I love Christmas.", "My dentist appointment is on Friday."):
        store.add(text, "episodic", speaker="user")
    oslo = store.add("The user lives in Oslo.", "semantic")
    both = store.add("I live in Oslo and Christine is ill.", "episodic", speaker="user")
    store.add(oslo.text, "semantic", confirms=oslo.id, sources=(both.id,))
    for number in range(60):
        store.add(f"Christine rang, {number}.", "episodic", speaker="user")
    assert len(matching(store, "my dentist appointment on Friday")) == 1
    assert matching(store, "everything about her") == []
    with pytest.raises(OrbiError, match="what is to go"):
        matching(store, "everything but today")
    store.erase(matching(store, "everything about Christine"))
    assert len(list(store.live())) == len(matching(store, "everything")) == 3
    store.close()
