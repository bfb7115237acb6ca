"""The card's logic against a stand-in for PortAudio. `tests/real` uses the real one."""

import asyncio
from contextlib import asynccontextmanager
from types import SimpleNamespace

import numpy as np
import pytest
from rig import VIRTUAL_TIME, robot

from orbi.bodies.sound_card import SoundCard
from orbi.contracts.errors import OrbiError
from orbi.contracts.tasks import cancel

pytestmark = VIRTUAL_TIME


def tone(start, count, rate):
    return (0.5 * np.sin(2 * np.pi * 440 * np.arange(start, start + count) / rate)).astype("f4")


def pitch(samples, rate):
    return np.abs(np.fft.rfft(samples)).argmax() * rate / len(samples)


class PortAudio:
    """Its cards take only 48 kHz stereo, and like the real one it sees changes on a restart."""

    PortAudioError = RuntimeError

    def __init__(self, *names, level=1):
        self.plugged = list(names)
        self.level = level
        self.played = {name: [] for name in names}
        self.default = SimpleNamespace(device={"input": 0, "output": 0}, hostapi=0)
        self._initialize()

    def _initialize(self):
        self._known = list(self.plugged)

    def _terminate(self):
        self._known = []

    def query_devices(self):
        card = {"max_input_channels": 2, "max_output_channels": 2, "default_samplerate": 48000.0}
        return [card | {"index": n, "name": x, "hostapi": 0} for n, x in enumerate(self._known)]

    def InputStream(self, **options):
        return self._stream(False, **options)

    def OutputStream(self, **options):
        return self._stream(True, **options)

    def _stream(self, output, device, samplerate, channels, blocksize, callback, **_):
        name = self._known[device]
        if (samplerate, channels) != (48000, 2) or name not in self.plugged:
            raise self.PortAudioError

        async def pump():
            position = 0
            while name in self.plugged:
                block = np.zeros((blocksize, 2), np.float32)
                block[:, 1] = self.level * tone(position, blocksize, 48000)
                callback(block, blocksize, None, None)
                if output:
                    self.played[name].append(block)
                position += blocksize
                await asyncio.sleep(blocksize / 48000)

        task = asyncio.create_task(pump())
        return SimpleNamespace(start=lambda: None, close=lambda **_: task.cancel(), latency=0)


@asynccontextmanager
async def running(card):
    seen = SimpleNamespace(heard=[], reports=[], position=0)

    def play(count, delay_seconds=0):
        seen.position += count
        return tone(seen.position - count, count, 24000)

    port = SimpleNamespace(hear=seen.heard.append, play=play, report=seen.reports.append)
    task = asyncio.create_task(card.run(port))
    yield seen
    await cancel(task)
    await asyncio.sleep(0)


async def test_a_card_that_takes_only_48_khz_stereo_keeps_pitch_length_and_level():
    backend = PortAudio("USB")
    async with running(SoundCard(backend, None, None)) as seen:
        await asyncio.sleep(3)
    heard, played = np.concatenate(seen.heard), np.concatenate(backend.played["USB"])
    assert len(heard) == pytest.approx(3 * 16000, rel=0.02)
    assert seen.position == pytest.approx(3 * 24000, rel=0.02)
    assert pitch(heard, 16000) == pytest.approx(440, abs=1)
    assert pitch(played[:, 0], 48000) == pytest.approx(440, abs=1)
    assert heard.max() == pytest.approx(0.5, abs=0.03)
    assert (played[:, 0] == played[:, 1]).all()


async def test_devices_are_chosen_by_part_of_their_name():
    backend = PortAudio("Built-in", "USB Audio")
    async with running(SoundCard(backend, "usb", "usb")):
        await asyncio.sleep(1)
    assert backend.played["USB Audio"]
    assert not backend.played["Built-in"]
    with pytest.raises(OrbiError, match=r"no microphone 'jabra'.*orbi devices"):
        SoundCard(backend, "jabra", None)


async def test_a_microphone_that_gives_only_zeros_is_reported_once():
    async with running(SoundCard(PortAudio("USB", level=0), None, None)) as seen:
        await asyncio.sleep(40)
    assert len(seen.reports) == 1
    assert "only silence" in seen.reports[0]


async def test_a_card_unplugged_mid_reply_is_waited_for_and_no_other_is_used():
    backend = PortAudio("USB", "HDMI", level=0.001)
    async with robot("word " * 20, "Back.", sound=SoundCard(backend, None, None)) as rig:
        await rig.type("Talk.")
        await asyncio.sleep(1)
        backend.plugged.remove("USB")
        await rig.settle()
        backend.plugged.append("USB")
        await asyncio.sleep(5)
        backend.played["USB"].clear()
        await rig.turn("Again.")
    await asyncio.sleep(0)
    notices = " ".join(event.message for event in rig.of("notice"))
    assert "No speaker 'USB' can be opened" in notices
    assert "The microphone 'USB' is connected" in notices
    assert np.concatenate(backend.played["USB"]).any()
    assert not backend.played["HDMI"]


async def test_with_no_device_it_says_so_and_typing_still_works():
    async with robot(sound=SoundCard(PortAudio(), None, None)) as rig:
        await rig.turn("Hello.")
    assert rig.texts("said") == ["You said: Hello."]
    assert any("No microphone" in event.message for event in rig.of("notice"))
