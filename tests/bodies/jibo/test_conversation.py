import asyncio

import pytest
from jibos import on_jibo, told
from rig import until

from orbi.bodies.jibo import link, performer, recogniser
from orbi.contracts.cues import Cue
from orbi.contracts.stage import Doze, Halt, Play
from orbi.fakes.brain import Step

pytestmark = pytest.mark.usefixtures("no_leaked_tasks")


async def asked(jibo, words):
    await jibo.hey_jibo()
    await jibo.hear(words)


def listenings(jibo):
    return jibo.of("speech").count("listening")


async def test_the_hotword_opens_a_conversation_that_lasts_until_it_is_ended():
    goodbye = Step(say="Bye!", calls={"end_conversation": {}})
    async with on_jibo("Hi [happy] there. I am fine. And you?", goodbye, "Again.") as (rig, jibo):
        await jibo.hey_jibo()
        await jibo.until("played", "anim listening")
        await jibo.hear("how are you")
        await jibo.hear("goodbye")
        await until(lambda: len(rig.of("turn")) == 2)
        await jibo.until("speech", "socket opened", 5)
        assert (listenings(jibo), jibo.speech.task) == (2, "")
        await asked(jibo, "once more")
        await jibo.until("said", "Again.")
    assert jibo.of("said") == ["Hi there.", "I am fine.", "And you?", "Bye!", "Again."]
    assert rig.texts("heard") == ["how are you", "goodbye", "once more"]
    assert "Hi <anim cat='happy' endNeutral='true' nonBlocking='true'/> there." in jibo.of("saying")
    assert not jibo.of("cut")
    assert jibo.of("speech").count("stopped listening") == listenings(jibo)


async def test_the_hotword_cuts_off_a_reply_and_history_keeps_only_whole_sentences():
    async with on_jibo("One. Two is long. Three.", "Yes?") as (rig, jibo):
        jibo.timers.word = 0.05
        await asked(jibo, "count")
        await jibo.until("saying", "One.")
        jibo.timers.word = 100
        await jibo.until("saying", "Two is long.")
        jibo.timers.word = 0
        await jibo.hey_jibo()
        await jibo.until("played", "anim listening", 2)
        await jibo.hear("never mind")
        await jibo.until("said", "Yes?")
    assert (jibo.of("said"), jibo.of("cut")) == (["One.", "Yes?"], ["Two is long."])
    assert rig.dialogue() == ["count", "One.", "never mind"]
    assert rig.of("interrupted")


async def test_the_hotword_starts_the_listening_afresh():
    async with on_jibo("Fine.") as (rig, jibo):
        await jibo.hey_jibo()
        await jibo.until("speech", "listening")
        await jibo.hey_jibo()
        await jibo.until("speech", "listening", 2)
        await jibo.hear("second try")
        await jibo.until("said", "Fine.")
    assert rig.texts("heard") == ["second try"]


async def test_his_own_name_does_not_wake_him():
    async with on_jibo("Just say Hey Jibo. That is all.") as (rig, jibo):
        await jibo.until("speech", "socket opened")
        jibo.timers.word = 0.02
        await rig.turn("How do I call you?")
    assert (len(jibo.of("said")), listenings(jibo), rig.of("interrupted")) == (2, 0, [])


@pytest.mark.parametrize("finishes", [True, False])
async def test_an_empty_result_or_none_at_all_goes_back_to_the_hotword(finishes, monkeypatch):
    async with on_jibo("Heard.") as (rig, jibo):
        jibo.speech.finishes = finishes
        with monkeypatch.context() as patch:
            patch.setattr(recogniser, "LISTEN_SECONDS", 60 if finishes else 3)
            await asked(jibo, "" if finishes else "lost words")
            await jibo.until("speech", "socket opened", 3)
        await rig.settle()
        jibo.speech.finishes = True
        await asked(jibo, "hello")
        await jibo.until("said", "Heard.")
    assert rig.texts("heard") == ["hello"]


async def test_a_speech_socket_that_drops_is_opened_again_without_a_word():
    async with on_jibo("Heard.") as (rig, jibo):
        await jibo.until("speech", "socket opened")
        jibo.speech.port.drop_sockets()
        await jibo.until("speech", "socket opened", 2)
        await jibo.hey_jibo()
        await jibo.until("speech", "listening")
        jibo.speech.port.drop_sockets()
        await jibo.until("speech", "socket opened", 4)
        await jibo.hear("hello")
        await jibo.until("said", "Heard.")
    assert "speech service" not in str(rig.of("notice"))


async def test_without_the_speech_service_typing_works_and_hearing_returns_with_it():
    async with on_jibo("Typed.", "Heard.") as (rig, jibo):
        await jibo.speech.port.close()
        await told(rig, "--body host")
        await rig.turn("hello")
        await jibo.speech.port.open()
        await asked(jibo, "hello")
        await jibo.until("said", "Heard.")
    assert jibo.of("said") == ["Typed.", "Heard."]


@pytest.mark.parametrize("how", ["type", "mute", "interrupt"])
async def test_the_console_ends_the_listening(how):
    async with on_jibo("Typed.") as (rig, jibo):
        await jibo.hey_jibo()
        await jibo.until("speech", "listening")
        if how == "mute":
            rig.robot.conversation.mute(True)
        else:
            await (rig.type("hello") if how == "type" else rig.robot.conversation.interrupt())
        await jibo.until("speech", "stopped listening")
        await rig.settle()
        assert (jibo.of("said"), listenings(jibo)) == (["Typed."] * (how == "type"), 1)


async def test_the_hosts_microphone_stands_in_for_his_recogniser():
    both = {"body": ["jibo", "host"], "persona": "jibo", "sound": True}
    async with on_jibo("Hello there.", **both) as (rig, jibo):
        await rig.speak("Hey Jibo, hello.", 0.4)
        await jibo.until("said", "Hello there.")
        await rig.settle()
        jibo.hardware.stalls = True
        await rig.type("Go on.")
        await jibo.until("saying", times=2)
        await jibo.hey_jibo()
        await jibo.until("cut")
    assert listenings(jibo) == 0


async def test_a_say_that_never_ends_is_cancelled_and_the_turn_goes_on(monkeypatch):
    async with on_jibo("Stuck. Free.") as (rig, jibo):
        await jibo.until("command", "GetConfig")
        monkeypatch.setattr(performer, "SECONDS_A_CHARACTER", (0.5 - link.ANSWER_SECONDS) / 6)
        jibo.hardware.stalls = True
        await rig.type("Hello.")
        await jibo.until("saying", "Stuck.")
        jibo.hardware.stalls = False
        await rig.settle()
        await told(rig, "Jibo failed at Say")
    assert (jibo.of("cut"), jibo.of("said")) == (["Stuck."], ["Free."])


async def test_the_emergency_stop_ends_a_dance_and_then_nothing_moves():
    look = Step(say="[happy] Still [dance] here.", calls={"look_at_angle": {"yaw": 9, "pitch": 0}})
    async with on_jibo(look, "[sad]", "[happy] Free.") as (rig, jibo):
        jibo.timers.clip = 100
        rig.robot.stage.send(Play(Cue("dance", "silly")))
        await jibo.until("played")
        rig.robot.stage.send(Halt(True))
        await jibo.until("command", "Cancel")
        await jibo.until("attention", "OFF")
        rig.robot.stage.send(Doze(True))
        await asked(jibo, "look left")
        await until(lambda: rig.of("turn"))
        assert (jibo.of("said"), jibo.hardware.moved_while_speaking) == (["Still here."], False)
        assert (len(jibo.of("played")), jibo.of("looked")) == (1, [])
        jibo.timers.clip = 0
        rig.robot.stage.send(Halt(False))
        await rig.turn("And now?")
        assert (jibo.of("played")[-1], jibo.hardware.attention) == ("anim happy", "ENGAGED")


async def test_he_sleeps_until_he_is_spoken_to():
    async with on_jibo(Step(calls={"sleep": {}}), "Morning.") as (rig, jibo):
        await rig.turn("Sleep.")
        await jibo.until("played", "anim sleep")
        assert jibo.hardware.attention == "OFF"
        await asked(jibo, "wake up")
        await jibo.until("said", "Morning.")
        assert jibo.hardware.attention == "ENGAGED"


async def test_a_reply_that_stops_at_the_longest_chunk_is_still_spoken():
    words = " ".join(["la"] * 29)
    async with on_jibo(Step(say=f"{words} la, ", seconds=0.01)) as (rig, jibo):
        await asyncio.wait_for(rig.turn("Sing."), 30)
    assert jibo.of("said") == [f"{words} la,"]
