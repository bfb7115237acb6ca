import asyncio

import pytest
from rig import VIRTUAL_TIME, robot

from orbi.fakes.brain import ScriptedBrain, Step
from orbi.memory.support import contradicts, supported

pytestmark = VIRTUAL_TIME
OSLO, PORTO = "The user lives in Oslo.", "The user moved to Porto."
ANSWERS = {
    "I live in Oslo.": f"Fact: {OSLO}",
    "I moved to Porto.": f"Fact: {PORTO}",
    **dict.fromkeys((OSLO, PORTO, "The user lives in Porto."), "home"),
    "Always knock first.": "Rule: Always knock first.",
    "Your wheel squeaks.": "Robot: The robot's wheel squeaks.",
    "(Asked: What is your cat called?) Misty.": "Fact: The user's cat is called Misty.",
    "Lovely weather.": "Fact: The user's brother is Tom.",
}


def brain(*steps):
    scripted = ScriptedBrain(Step(say=s) if isinstance(s, str) else s for s in steps)
    scripted.answers |= ANSWERS
    return scripted


def live(rig, vault="semantic"):
    return [e for e in rig.robot.diary.store.live() if e.record.vault == vault]


def texts(rig, vault="semantic"):
    return [entry.record.text for entry in live(rig, vault)]


async def told(rig, *lines):
    for words in lines:
        await rig.turn(words)
    await asyncio.sleep(31)


async def test_a_newer_fact_supersedes_an_older_which_stays_as_history():
    async with robot(brain=brain()) as rig:
        await told(rig, "I live in Oslo.")
        await rig.turn("I moved to Porto.")
    async with robot(brain=brain(), later=60) as rig:  # the work resumes after a restart
        await asyncio.sleep(31)
        assert texts(rig) == [PORTO]
        assert rig.robot.diary.store.find("Oslo", ["semantic"], 5)[0].superseded_by
        await rig.turn("Where do I live?")
    assert rig.notes()[1:] == [PORTO]


async def test_a_fact_that_the_model_saved_supersedes_too():
    saving = Step(calls={"remember": {"fact": "The user lives in Porto."}})
    async with robot(brain=brain("Oh.", saving, "")) as rig:
        await told(rig, "I live in Oslo.", "I live in Porto now.")
        assert texts(rig) == ["The user lives in Porto."]


async def test_one_fact_said_three_times_and_recalled_for_fifty_turns_is_one_fact():
    async with robot(brain=brain(*["I live in Oslo."] * 53), sound=False) as rig:
        await told(rig, "I live in Oslo.")
        once = live(rig)[0].confidence
        await told(rig, *["I live in Oslo."] * 2, *["Where do I live?"] * 50)
        [fact] = live(rig)
    assert (fact.record.text, len(fact.record.sources)) == (OSLO, 1)
    assert once < 0.9 < fact.confidence < 1


async def test_each_vault_is_filled_and_what_was_not_said_is_not_stored():
    async with robot(brain=brain("Hi. What is your cat called?", "Oh.")) as rig:
        await told(rig, "Hi.", "Misty.", "Always knock first.", "Your wheel squeaks.")
        await told(rig, "Lovely weather.")
        assert texts(rig) == ["The user's cat is called Misty."]
        assert texts(rig, "procedural") == ["Always knock first."]
        assert ["wheels" in text for text in texts(rig, "self")] == [True, False]


async def test_conversations_and_then_days_are_summarised_once():
    def summarising():
        scripted = brain()
        scripted.answers["I baked. It burned."] = "The user baked, and it burned."
        scripted.answers["I ran. It rained."] = "The user ran, and it rained."
        both = "The user baked, and it burned. The user ran, and it rained."
        scripted.answers[both] = "The user baked and ran."
        return scripted

    for later, lines in ((0, ["I baked.", "It burned."]), (3600, ["I ran.", "It rained."])):
        async with robot(brain=summarising(), later=later) as rig:
            await told(rig, *lines)
    for _ in range(2):
        async with robot(brain=summarising(), later=86_400) as rig:
            await asyncio.sleep(31)
            kinds = [entry.record.kind for entry in live(rig, "episodic")]
            assert (kinds.count("conversation"), kinds.count("day")) == (2, 1)
            rig.robot.diary.store.path.with_name("memory.index").unlink()


async def test_it_gives_way_to_a_turn_at_once_and_goes_on_later():
    class Slow(ScriptedBrain):
        working = False

        async def complete(self, chore):
            self.working = True
            try:
                await asyncio.sleep(10)
            finally:
                self.working = False
            return ANSWERS[chore.text]

    async with robot(brain=Slow()) as rig:
        await told(rig, "I live in Oslo.")
        assert rig.brain.working
        await rig.speak("What")
        assert not rig.brain.working
        await rig.spoken_turn("now?")
        await asyncio.sleep(41)
        assert texts(rig) == [OSLO]


@pytest.mark.parametrize(
    ("said", "fact", "verdict"),
    [
        ("We've been living in Bergen for years.", "The user lives in Bergen.", True),
        ("I can't stand olives, but I like figs.", "The user likes figs.", True),
        ("I'm allergic to nuts.", "The user has a nut allergy.", True),
        ("I don't eat meat.", "The user eats meat.", False),
        ("I eat meat.", "The user never eats meat.", False),
        ("I wish I lived in Rome.", "The user lives in Rome.", False),
        ("My sister lives in Rome.", "The user lives in Rome.", False),
        ("Anna lives in Rome.", "The user lives in Rome.", False),
        ("Hello. Do I live in Rome?", "The user lives in Rome.", False),
        ("I have a dog.", "The user's dog is called Rex.", False),
    ],
)
async def test_a_fact_has_to_be_in_its_source(said, fact, verdict):
    assert supported(fact, said) == verdict


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ("The user likes coffee.", "The user does not like coffee any more.", True),
        ("The spare key is in the pot.", "The spare key is in the drawer.", True),
        ("The user's favourite colour is red.", "The user's favourite colour is blue.", True),
        ("The user is allergic to nuts.", "The user is allergic to cats.", False),
        ("The user's cat is called Misty.", "The user's cat is nine.", False),
        ("The user likes coffee.", "The user does not like tea.", False),
    ],
)
async def test_only_a_real_conflict_replaces_a_fact(old, new, verdict):
    assert contradicts(new, old) == verdict


async def test_reading_the_same_words_again_changes_no_fact():
    async with robot(brain=brain()) as rig:
        await told(rig, "I live in Oslo.", "I moved to Porto.")
        before = list(rig.robot.diary.store.export())
        rig.robot.diary.store.path.with_name("memory.index").unlink()
        await asyncio.sleep(130)
        assert list(rig.robot.diary.store.export()) == before
