"""The real detector, canceller, ears and voice, in virtual time, with the scripted brain."""

import asyncio
from types import SimpleNamespace

import numpy as np
import pytest
import soxr
from rig import robot

from orbi.bodies.tape import Tape
from orbi.contracts.speech import Chunk
from orbi.fakes.sound import FakeCanceller

pytestmark = [
    pytest.mark.models,
    pytest.mark.looptime(noop_cycles=5),
    pytest.mark.usefixtures("store"),
]
REAL = {"ears": "whisper", "voice": "piper"}
REPLY = "My name is Jibo. Hey Jibo is what people say. The bus stop is just around the corner, "
REPLY += "past the old bakery and the little bridge, and the bus comes every ten minutes."


class EchoingTape(Tape):
    """What is played comes back into the microphone, late and quieter."""

    def __init__(self, decibels=-10, seconds=0.12):
        super().__init__()
        self._gain = 10 ** (decibels / 20)
        self._echo = np.zeros(int(seconds * 16_000), np.float32)

    async def run(self, port):
        resampler = soxr.ResampleStream(24_000, 16_000, 1, quality="LQ")

        def played(count):
            samples = port.play(count)
            self._echo = np.concatenate(
                [self._echo, self._gain * resampler.resample_chunk(samples)]
            )
            return samples

        def heard(block):
            echo, self._echo = self._echo[: len(block)], self._echo[len(block) :]
            port.hear(block + echo)

        await super().run(SimpleNamespace(hear=heard, play=played))


@pytest.fixture
def say(voice):
    async def say(text):
        return soxr.resample(await voice.speak(Chunk(text, "sentence")), 24_000, 16_000)

    return say


@pytest.mark.parametrize("settings", [{}, {"wake_phrase": "Hey Jibo"}])
async def test_with_its_echo_in_the_microphone_it_gives_one_whole_reply(settings):
    async with robot(REPLY, sound=EchoingTape(), **REAL | settings) as rig:
        await rig.turn("Where?")
        await asyncio.sleep(2)
    assert " ".join(rig.texts("said")) == REPLY
    assert rig.texts("heard") == ["Where?"]


async def cut_in_with(sound):
    async with robot(REPLY, "Okay.", sound=EchoingTape(), **REAL) as rig:
        await rig.type("Where?")
        while len(rig.of("said")) < 2:
            await asyncio.sleep(0.1)
        await asyncio.sleep(1.5)
        await rig.tape.speak(sound)
        await rig.settle()
    return rig


async def test_stop_said_over_bus_stop_halts_it_once(say):
    rig = await cut_in_with(await say("Stop!"))
    assert len(rig.of("interrupted")) == 1
    assert "ten minutes" not in " ".join(rig.texts("said"))


async def test_cutting_in_over_its_echo_keeps_the_first_word(say):
    rig = await cut_in_with(await say("Don't go forward."))
    assert rig.texts("heard")[1].lower().startswith("don't")


async def test_echo_that_cannot_be_cancelled_brings_half_duplex_and_no_answer_to_itself(
    monkeypatch,
):
    monkeypatch.setattr("pywebrtc_audio.EchoCanceller", FakeCanceller)
    async with robot(REPLY, sound=EchoingTape(), **REAL) as rig:
        await rig.turn("Where?")
        await asyncio.sleep(2)
    assert rig.texts("heard") == ["Where?"]
    assert any("cannot be cancelled" in event.message for event in rig.of("notice"))


async def test_zeros_a_fan_and_a_slam_are_no_turn_but_a_thank_you_is(say):
    noise = np.random.default_rng(0).normal(0, 1, 48_000)
    fan = np.convolve(noise, np.ones(20) / 20, "same") * 0.2
    slam = noise * np.exp(-np.arange(48_000) / 1500) * 0.5
    thanks = await say("Thank you.")
    async with robot("...", **REAL) as rig:
        for sound in (0 * noise, fan, slam, thanks):
            await rig.tape.speak(sound.astype(np.float32))
            await rig.settle()
    assert [text.lower().strip(".!") for text in rig.texts("heard")] == ["thank you"]
