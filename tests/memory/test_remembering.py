import asyncio

from rig import FORWARD, VIRTUAL_TIME, robot

from orbi.fakes.brain import Step

pytestmark = VIRTUAL_TIME


async def test_a_remembered_fact_is_recalled_after_a_restart():
    async with robot(Step(calls={"remember": {"fact": "Sam is allergic to nuts."}}), "") as rig:
        await rig.turn("Note that down.")
    async with robot(Step(calls={"recall": {"topic": 'allergy" OR *'}}), "") as rig:
        await rig.turn("Anything?")
    assert rig.of("tool")[0].result == "Sam is allergic to nuts."


async def test_what_was_said_comes_back_once_unasked_and_only_when_it_bears_on_the_turn():
    async with robot() as rig:
        await rig.turn("My dog is called Biscuit.")
        await rig.turn("What is my dog called?")
        assert len(rig.notes()) == 1
    async with robot() as rig:
        await rig.turn("What is the capital of France?")
        assert rig.notes()[1:] == []
        await rig.turn("What's my dog's name?")
        await rig.turn("And my dog, again?")
    assert rig.notes()[1:] == ['The user said: "My dog is called Biscuit."']


async def test_a_correction_comes_back_after_what_it_corrects():
    async with robot() as rig:
        await rig.turn("I like coffee.")
        await asyncio.sleep(2)
        await rig.turn("I don't like coffee, can you remember that?")
    async with robot() as rig:
        await rig.turn("Do I like coffee?")
    assert ["don't" in note for note in rig.notes()[1:]] == [False, True]


async def test_a_command_that_moved_the_robot_never_comes_back_unasked():
    async with robot(Step(calls=FORWARD), "") as rig:
        await rig.turn("Move forward eighty centimetres.")
    async with robot() as rig:
        await rig.turn("Don't move forward.")
    assert rig.notes()[1:] == []
