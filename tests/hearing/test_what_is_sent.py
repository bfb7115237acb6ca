"""What an outside transcriber is given, and when."""

import asyncio

import pytest
from rig import VIRTUAL_TIME, robot, until

from orbi.app.audio_services import Outside
from orbi.fakes.sound import fake_noise, words_in
from orbi.hearing.revising import ServerReviser

pytestmark = VIRTUAL_TIME
OUTSIDE = {"ears": "server", "ears_url": "http://127.0.0.1:1", "local_ears": "fake"}


@pytest.fixture
def sent(monkeypatch):
    """The transcriber takes a second, writes in capitals, and mends one word."""
    turns = []

    async def revise(self, utterance):
        turns.append(words := words_in(utterance.voice))
        return await asyncio.sleep(1, words.replace("beach", "speech").upper())

    monkeypatch.setattr(ServerReviser, "revise", revise)
    monkeypatch.setattr(Outside, "probe", lambda _: asyncio.sleep(0))
    return turns


async def test_no_partial_read_or_draft_is_sent(sent):
    async with robot(**OUTSIDE) as rig:
        await rig.speak("Tell me how on earth you wreck", 0.35)
        await rig.spoken_turn("a beach")
    assert sent == ["Tell me how on earth you wreck a beach"]
    assert rig.texts("heard") == ["TELL ME HOW ON EARTH YOU WRECK A SPEECH"]


async def test_when_the_words_agree_the_draft_stands(sent):
    async with robot("Yes.", "Again.", **OUTSIDE) as rig:
        await rig.spoken_turn("Hi")
    assert (sent, rig.texts("said")) == (["Hi"], ["Yes."])


async def test_noise_and_speech_without_the_wake_phrase_are_not_sent(sent):
    async with robot(wake_phrase="Orbi", **OUTSIDE) as rig:
        await rig.speak("Here is a secret.", 1)
        await rig.spoken_turn("Orbi hi")
        await rig.tape.speak(fake_noise(0.5), 2)
    assert sent == ["Orbi hi"]


async def test_words_that_are_muted_before_the_turn_ends_are_not_sent(sent):
    async with robot(**OUTSIDE) as rig:
        await rig.speak("A secret", 0.35)
        rig.robot.conversation.mute(True)
        await asyncio.sleep(3)
    assert sent == rig.texts("heard") == []


async def test_a_person_who_goes_on_meanwhile_is_heard_whole(sent):
    async with robot(**OUTSIDE) as rig:
        await rig.speak("A nice")
        await until(lambda: sent)
        await rig.spoken_turn("beach")
    assert rig.texts("heard") == ["A NICE SPEECH"]


@pytest.mark.parametrize("reply", ["Yes.", "A reply that outlasts the transcriber."])
async def test_words_typed_meanwhile_are_not_displaced(sent, reply):
    async with robot(reply, reply, **OUTSIDE) as rig:
        await rig.speak("A beach")
        await until(lambda: sent)
        await rig.turn("Typed.")
    assert (sent, rig.texts("heard")) == (["A beach"], ["A beach", "Typed."])
