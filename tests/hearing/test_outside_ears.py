from datetime import datetime

import pytest
from audio_servers import HANG, KEY, AudioServer, Refusal, openai_error
from rig import robot, until

from orbi.app import audio_services
from orbi.app.senses import outside_checks
from orbi.config import load_settings
from orbi.contracts import failover
from orbi.contracts.errors import OrbiError


@pytest.fixture
async def server(monkeypatch):
    monkeypatch.setattr(audio_services, "EARS_SECONDS", 60)
    monkeypatch.setattr(failover, "LONGEST_PROBE_SECONDS", 0.05)
    async with AudioServer().serving() as server:
        yield server


def ears(server, name="openai", **more):
    keys = {"openai_api_key": KEY} if name.startswith("openai") else {"ears_key": KEY}
    urls = dict.fromkeys(("openai_url", "ears_url"), f"{server.url}/v1")
    return {"ears": name, "local_ears": "fake"} | urls | keys | more


async def say(rig, text):
    turns = len(rig.of("turn"))
    await rig.speak(text)
    await until(lambda: len(rig.of("turn")) > turns)


def notices(rig):
    return " ".join(event.message for event in rig.of("notice"))


@pytest.mark.parametrize("name", ["openai", "server:large"])
async def test_a_turn_is_sent_and_the_servers_words_stand(server, name):
    server.rewrite = lambda words: words.replace("beach", "speech")
    async with robot(**ears(server, name, language="de")) as rig:
        await say(rig, "Wreck a beach?")
    assert server.heard == [("Wreck a beach?", "de")]
    assert rig.texts("heard") == ["Wreck a speech?"] == rig.dialogue()[:1]


@pytest.mark.parametrize(
    ("fault", "fix"),
    [
        (HANG, "silent for too long"),
        (openai_error(429, "insufficient_quota"), "add credit"),
        (Refusal(200, {"words": []}), "has no text"),
    ],
)
async def test_when_it_fails_the_local_words_stand(server, monkeypatch, fault, fix):
    if fault == HANG:
        monkeypatch.setattr(audio_services, "EARS_SECONDS", 0.1)
    server.fault = fault
    async with robot("Yes.", **ears(server)) as rig:
        await say(rig, "Hi")
    assert (rig.texts("heard"), rig.texts("said"), rig.of("error")) == (["Hi"], ["Yes."], [])
    assert fix in notices(rig)


async def test_it_comes_back_by_itself_and_no_probe_holds_sound(server):
    server.fault = Refusal(503, {})
    async with robot(**ears(server)) as rig:
        await until(lambda: len(server.requests) > 1)
        assert not any(b"RIFF" in body for body in server.requests)
        server.fault = None
        while not server.heard:
            await say(rig, "Hi")
    assert notices(rig).endswith("Whisper takes over. OpenAI's transcriber is back.")


@pytest.mark.parametrize(
    ("name", "change", "fix"),
    [
        ("openai", {"openai_api_key": "wrong"}, r"Bearer \[key\]\): check OPENAI_API_KEY"),
        ("openai", {"openai_api_key": None, "ears_key": KEY}, "set OPENAI_API_KEY"),
        ("server", {"openai_api_key": KEY, "ears_key": None}, "check ears_key"),
        ("server", {"ears_url": None}, "set ears_url"),
        ("openai", {"openai_api_key": "your key"}, "no key has: check OPENAI_API_KEY"),
        ("openai:gpt-4o-transcribe", {}, "404.*retired on 26 February 2027"),
    ],
)
async def test_a_check_names_the_fix(server, name, change, fix):
    server.retired = ["gpt-4o-transcribe"]
    [(_, check)] = outside_checks(load_settings(**ears(server, name, **change)))
    with pytest.raises(OrbiError, match=fix):
        await check()


async def test_a_check_fails_a_model_only_from_its_last_day(server, monkeypatch):
    async def checked(day):
        monkeypatch.setattr("orbi.app.senses.local_time", lambda: datetime(2027, 2, day))
        [(_, check)] = outside_checks(load_settings(**ears(server, "openai:whisper-1")))
        return await check()

    assert "will be retired on 26 February 2027" in await checked(25)
    with pytest.raises(OrbiError, match=r"was retired .* in ears to gpt-transcribe"):
        await checked(26)


async def test_a_check_passes_without_sending_sound_and_finds_a_wrong_address(server):
    [(_, check)] = outside_checks(load_settings(**ears(server, "server")))
    await check()
    [(_, check)] = outside_checks(load_settings(**ears(server, "server", ears_url=server.url)))
    with pytest.raises(OrbiError, match="often /v1"):
        await check()
    assert not any(b"RIFF" in body for body in server.requests)
