"""Reachy Mini's sound and camera, on stand-ins for the SDK and for the daemon's status."""

import asyncio
import io
import json
import sys
import time
from collections import deque
from contextlib import asynccontextmanager
from types import SimpleNamespace
from unittest.mock import Mock

import httpx
import numpy as np
import pytest
from PIL import Image
from rig import until
from servers import serving

from orbi.bodies.reachy import sdk, sound
from orbi.bodies.reachy.daemon import Daemon, Status, addresses
from orbi.bodies.reachy.senses import drive_senses
from orbi.contracts.audio import silence
from orbi.contracts.body import Body
from orbi.contracts.errors import OrbiError
from orbi.contracts.tasks import cancel
from orbi.stage.assembly import Assembly

RUNNING = {"state": "running", "wireless_version": True}


class Media:
    """As much of the SDK's `MediaManager` as Orbi uses."""

    camera = True

    def __init__(self):
        self.audio = self
        self.calls, self.pushed = [], []
        self.block = np.full((1600, 2), [0.25, 0.5], np.float32)
        self.frames = deque([None, np.full((720, 1280, 3), [255, 0, 0], np.uint8)])

    def __getattr__(self, name):
        assert name in (
            "start_recording",
            "start_playing",
            "stop_recording",
            "clear_player",
            "close",
        )
        return lambda: self.calls.append(name)

    def get_audio_sample(self):
        assert "close" not in self.calls
        time.sleep(0.005)
        return self.block

    def push_audio_sample(self, samples):
        assert samples.dtype == np.float32
        self.pushed.append(samples)

    def get_frame(self):
        return self.frames.popleft() if self.frames else None


class Port:
    def __init__(self):
        self.level, self.played, self.heard, self.reports = 0, 0, [], []
        self.ran_dry = self.changed_room = lambda: None
        self.hear, self.report = self.heard.append, self.reports.append

    def play(self, count, delay_seconds=0):
        self.played += count
        return silence(count) + np.float32(self.level)


@pytest.fixture
def opened(monkeypatch):
    opened = []
    monkeypatch.setattr(sdk, "lost_its_card", lambda _: False)
    monkeypatch.setattr(sdk, "open_media", lambda _: opened.append(Media()) or opened[-1])
    return opened


@asynccontextmanager
async def senses(status=RUNNING):
    with serving(lambda _: (200, {}, json.dumps(status).encode())) as url:
        own, port = sound.RobotSound(), Port()
        assembly = Assembly([Body(drivers=(lambda p: drive_senses(addresses(url), own, p),))])
        tasks = [asyncio.create_task(work) for work in (assembly.run(), own.run(port))]
        try:
            yield SimpleNamespace(assembly=assembly, port=port, sound_task=tasks[1])
        finally:
            await cancel(*tasks)
        assert all(task.cancelled() for task in tasks)


async def test_sound_keeps_time_while_the_robot_is_away_and_follows_it_back(opened):
    status = RUNNING | {"state": "stopped"}
    async with senses(status) as robot:
        port = robot.port
        port.level = 0.5
        for visit in range(2):
            port.played = 0
            await until(lambda: port.played > 4800 and not port.heard[-1].any())
            assert len(opened) == visit
            assert not robot.assembly.body.camera
            status["state"] = "running"
            await until(lambda: port.heard[-1][0] == 0.25 and len(opened[-1].pushed) > 10)
            assert opened[-1].pushed[-1][-1] == pytest.approx(0.5, abs=0.01)
            status["state"] = "error"
            await until(lambda: "close" in opened[-1].calls)
    assert not port.reports


async def test_little_is_queued_and_it_is_flushed_when_a_browser_takes_over(opened):
    async with senses() as robot:
        await until(lambda: opened and "start_playing" in opened[0].calls)
        assert not opened[0].pushed
        began, robot.port.level = time.monotonic(), 0.5
        await until(lambda: len(opened[0].pushed) > 50)
        queued = sum(map(len, opened[0].pushed[:])) / sound.RATE - (time.monotonic() - began)
        assert queued < 0.08
        await cancel(robot.sound_task)
        assert opened[0].calls[-2:] == ["clear_player", "stop_recording"]


async def test_a_microphone_that_gives_only_zeros_is_reported_once(opened, monkeypatch):
    monkeypatch.setattr(sound, "STALE_SECONDS", 0)
    monkeypatch.setattr(Media, "get_audio_sample", lambda _: np.zeros((16000, 2), np.float32))
    async with senses() as robot:
        await until(lambda: sum(map(len, robot.port.heard[:])) > 30 * sound.RATE)
    assert len(robot.port.reports) == 1
    assert "only silence" in robot.port.reports[0]


async def test_a_microphone_that_stalls_is_opened_again(opened, monkeypatch):
    async with senses() as robot:
        await until(lambda: opened and robot.port.heard and robot.port.heard[-1].any())
        opened[0].block = None
        await until(lambda: not robot.port.heard[-1].any())
        with monkeypatch.context() as patch:
            patch.setattr(sound, "STALL_SECONDS", 0)
            await until(lambda: robot.port.reports)
        await until(lambda: len(opened) > 1 and robot.port.heard[-1].any())
    assert robot.port.reports == [sound.STALLED]


async def test_a_picture_waits_for_a_frame_and_has_its_true_colours(opened):
    async with senses() as robot:
        await until(lambda: robot.assembly.body.camera)
        picture = Image.open(io.BytesIO(await robot.assembly.body.camera.picture()))
        assert picture.size == (768, 432)
        assert picture.getpixel((0, 0)) == pytest.approx((0, 0, 255), abs=3)
        with pytest.raises(OrbiError, match="gave no picture"):
            await robot.assembly.body.camera.picture()


def test_a_robot_across_the_network_is_opened_over_webrtc(monkeypatch):
    module = Mock(MediaBackend=str, get_camera_specs_by_name=str.upper)
    for name in ("audio_base", "camera_constants", "media_manager"):
        monkeypatch.setitem(sys.modules, f"reachy_mini.media.{name}", module)
    status = Status(**RUNNING, camera_specs_name="wireless")
    daemon = Daemon(httpx.URL("http://robot.invalid:8000"), None, status)
    sdk.open_media(daemon)
    module.MediaManager.assert_called_once_with(
        "webrtc",
        log_level="WARNING",
        signalling_host="robot.invalid",
        camera_specs="WIRELESS",
        daemon_url="http://robot.invalid:8000",
    )
    module.MediaManager.side_effect = ConnectionRefusedError("refused")
    with pytest.raises(OrbiError, match=r"cannot be opened \(refused\)"):
        sdk.open_media(daemon)
    module.Gst.ElementFactory.find.return_value = None
    with pytest.raises(OrbiError, match="WebRTC plug-in"):
        sdk.open_media(daemon)
