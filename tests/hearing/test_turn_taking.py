import asyncio
import os
from pathlib import Path

import numpy as np
import pytest
from rig import FORWARD, VIRTUAL_TIME, robot

from orbi.fakes.brain import ScriptedBrain, Step
from orbi.fakes.sound import FakeEars, fake_noise, fake_speech

pytestmark = VIRTUAL_TIME
LONG = "The bus stop is just around the corner from the old bakery on the hill."


def remembered():
    path = Path(os.environ["ORBI_HOME"]) / "memory.jsonl"
    return path.read_text() if path.exists() else ""


def voice_seconds(rig):
    return (abs(rig.tape.recording) > 0.12).sum() / 24_000


async def test_a_finished_sentence_is_answered_at_once_and_an_unfinished_one_waited_for():
    async with robot() as rig:
        await rig.spoken_turn("What time is it?")
        await rig.spoken_turn("I was thinking")
    finished, unfinished = (turn.first_sound_ms for turn in rig.of("turn"))
    assert finished < 650 < 1200 < unfinished < 1500


async def test_even_an_instant_brain_waits_out_a_short_pause_after_a_finished_sentence():
    async with robot() as rig:
        await rig.speak("What?", then_silence=0.3)
        await rig.spoken_turn("is the capital?")
    assert rig.texts("heard") == ["What? is the capital?"]


async def test_words_that_might_be_finished_end_the_turn_sooner_if_the_voice_dies_away():
    class Unsure(ScriptedBrain):
        async def end_probability(self, prompt):
            return 0.3

    words = fake_speech("Turn off lights")
    dying = np.concatenate([words, 0.15 * fake_noise(0.15)])
    async with robot(brain=Unsure()) as rig:
        for sound in (dying, words):
            await rig.tape.speak(sound, 3)
    faded, broken_off = (turn.committed_ms for turn in rig.of("turn"))
    assert faded < 500 < 950 < broken_off


async def test_a_long_pause_inside_a_sentence_leaves_one_turn_with_both_halves():
    async with robot() as rig:
        await rig.speak("Remind me to", then_silence=0.9)
        await rig.spoken_turn("water the plants.")
    assert rig.texts("heard") == ["Remind me to water the plants."]


async def test_a_200_ms_no_is_heard():
    async with robot("Shall I?") as rig:
        await rig.spoken_turn("Hello.")
        await rig.tape.speak(fake_speech("No.")[:3200])
        await rig.settle()
    assert rig.texts("heard") == ["Hello.", "No."]


async def test_a_sound_without_words_is_no_turn_and_no_memory():
    async with robot() as rig:
        await rig.tape.speak(fake_noise(0.5), 2)
    assert (rig.kinds(), remembered(), rig.robot.conversation.state) == ([], "", "idle")


async def test_cutting_in_silences_it_at_once_and_keeps_the_first_word():
    async with robot(Step(say=LONG, calls=FORWARD), "Okay.", persona="plain") as rig:
        await rig.type("Go.")
        await asyncio.sleep(1)
        await rig.spoken_turn("Don't go forward.")
    assert rig.texts("heard") == ["Go.", "Don't go forward."]
    assert rig.texts("said") == ["The bus stop is just", "Okay."]
    assert voice_seconds(rig) < 1 + 0.15 + 0.25
    assert rig.pose.x < 80


@pytest.mark.parametrize("sound", [fake_speech("Mm-hm."), fake_speech("Uh-huh"), fake_noise(0.3)])
async def test_a_murmur_or_a_cough_only_pauses_a_reply(sound):
    async with robot(LONG, persona="plain") as rig:
        await rig.type("Where?")
        await asyncio.sleep(1)
        await rig.tape.speak(sound)
        await rig.settle()
    assert rig.kinds() == ["heard", "said", "turn"]
    assert voice_seconds(rig) == pytest.approx(0.25 * len(LONG.split()), abs=0.05)


async def test_a_cough_while_it_thinks_does_not_lose_the_reply():
    async with robot(Step(say="Paris.", seconds=1.5)) as rig:
        await rig.type("The capital?")
        await asyncio.sleep(1.3)
        await rig.tape.speak(fake_noise(0.4))
        await rig.settle()
    assert rig.kinds() == ["heard", "said", "turn"]


async def test_a_murmur_in_answer_to_a_question_is_a_turn():
    async with robot("Shall I?") as rig:
        await rig.spoken_turn("Hello.")
        await rig.spoken_turn("Mm-hm.")
    assert rig.texts("heard") == ["Hello.", "Mm-hm."]


async def test_muted_it_hears_nothing_even_after_a_typed_turn():
    async with robot() as rig:
        rig.robot.conversation.mute(True)
        await rig.turn("Typed.")
        await rig.speak("Secret.", 2)
        rig.robot.conversation.mute(False)
        await rig.spoken_turn("Aloud.")
    assert rig.texts("heard") == ["Typed.", "Aloud."]


@pytest.mark.parametrize("silence", [0, 0.2])
@pytest.mark.parametrize("control", ["mute", "interrupt"])
async def test_words_under_way_are_dropped_by_a_mute_or_an_interruption(control, silence):
    async with robot(Step(calls=FORWARD)) as rig:
        await rig.speak("Drive forward.", silence)
        if control == "mute":
            rig.robot.conversation.mute(True)
        else:
            await rig.robot.conversation.interrupt()
        await asyncio.sleep(3)
        assert (rig.kinds(), remembered(), rig.robot.conversation.state) == ([], "", "idle")
        rig.robot.conversation.mute(False)
        rig.brain.steps.clear()
        await rig.spoken_turn("Hello.")
    assert (rig.texts("said"), rig.pose.x) == (["You said: Hello."], 0)


async def test_in_half_duplex_it_is_deaf_while_it_speaks():
    async with robot(LONG, half_duplex=True) as rig:
        await rig.type("Where?")
        await asyncio.sleep(1)
        await rig.spoken_turn("Stop that.")
        await rig.spoken_turn("Thanks.")
    assert rig.texts("heard") == ["Where?", "Thanks."]


async def test_a_command_over_a_minute_of_quieter_television_is_answered_at_once():
    sound = 0.2 * fake_noise(60)
    command = fake_speech("What time is it?")
    sound[5 * 16_000 : 5 * 16_000 + len(command)] = command
    async with robot("Noon.") as rig:
        start = asyncio.get_running_loop().time()
        await rig.tape.speak(sound[: 12 * 16_000], 0)
    assert rig.texts("heard") == ["What time is it?"]
    assert rig.time_of("said") - start < 8


async def test_a_voice_that_never_stops_is_answered_within_the_limit():
    async with robot("Slow down.") as rig:
        await rig.speak("word " * 130)
    assert rig.texts("said") == ["Slow down."]


async def test_a_long_speech_keeps_every_word_and_is_read_ahead():
    class Reading(ScriptedBrain):
        longest = ""

        async def prefill(self, prompt):
            self.longest = max(self.longest, prompt.messages[-1].text, key=len)

    phrases = [" ".join(f"w{n}.{m}" for m in range(16)) for n in range(8)]
    async with robot(brain=Reading([Step()] * 9)) as rig:
        for phrase in phrases:
            await rig.speak(phrase, then_silence=0.25)
        await rig.settle()
    assert rig.texts("heard") == [" ".join(phrases)]
    assert " ".join(phrases).startswith(rig.brain.longest)
    assert len(rig.brain.longest.split()) > 115


async def test_the_acknowledgement_comes_with_the_turns_end_and_does_not_delay_the_words():
    first_sounds = {}
    for persona in ("orbi", "plain"):
        async with robot(Step(say="Yes.", seconds=3), persona=persona) as rig:
            await rig.speak("Are you there?")
            while not rig.of("heard"):
                await asyncio.sleep(0.01)
            await asyncio.sleep(0.1)
            assert np.any(rig.tape.recording) == (persona == "orbi")
            assert rig.posture.roll > 0.5
            await rig.settle()
            await asyncio.sleep(1)
        assert abs(rig.posture.roll) < 0.01
        first_sounds[persona] = rig.of("turn")[0].first_sound_ms
    assert first_sounds["orbi"] == first_sounds["plain"]


async def test_failing_ears_cost_one_turn(monkeypatch):
    async def fail(*_):
        raise RuntimeError("out of memory")

    async with robot() as rig:
        with monkeypatch.context() as patch:
            patch.setattr(FakeEars, "transcribe", fail)
            await rig.spoken_turn("One.")
        await rig.spoken_turn("Two.")
    assert rig.kinds() == ["error", "heard", "said", "turn"]


async def test_outside_a_conversation_speech_is_neither_answered_nor_stored():
    bye = Step(say="Bye.", calls={"end_conversation": {}})
    async with robot("Yes?", "Noon.", "Again?", bye, wake_phrase="Hey Jibo") as rig:
        await rig.speak("Secret one.", 2)
        assert (rig.of("state"), list(rig.brain.prompts)) == ([], [])
        await rig.spoken_turn("Hey, Gibbo.")
        await asyncio.sleep(13)
        await rig.spoken_turn("The time?")
        await asyncio.sleep(15)
        await rig.speak("Secret two.", 2)
        await rig.spoken_turn("Hey Jibo.")
        await rig.spoken_turn("Goodbye.")
        await rig.speak("Secret three.", 2)
    assert rig.texts("heard") == ["Hey, Gibbo.", "The time?", "Hey Jibo.", "Goodbye."]
    assert "Secret" not in remembered()


async def test_woken_after_a_long_quiet_it_knows_the_time():
    async with robot(wake_phrase="Hey Jibo") as rig:
        await asyncio.sleep(61)
        await rig.speak("Hey Jibo.", 2)
    assert rig.notes()[0].endswith("9:31 AM.")


async def test_the_wake_phrase_interrupts_a_running_reply():
    async with robot(LONG, "Yes?", wake_phrase="Hey Jibo") as rig:
        await rig.speak("Hey Jibo where?", 1.8)
        await rig.spoken_turn("Hey Jibo.")
    assert rig.of("interrupted")
    assert rig.texts("said")[-1] == "Yes?"


async def test_another_language_is_asked_of_the_brain():
    async with robot(language="DE") as rig:
        await rig.turn("Hallo.")
    assert rig.brain.prompts[0].persona.prompt.endswith("You always speak German.")
