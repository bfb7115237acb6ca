import io
import json
import struct

import numpy as np
import pytest
import soundfile
from audio_servers import (
    HANG,
    KEY,
    LETTERS_PER_SECOND,
    TONE_HZ,
    VOICE_ID,
    AudioServer,
    Refusal,
    eleven_error,
    openai_error,
    tone,
)
from rig import robot, until

from orbi.app import audio_services
from orbi.app.senses import outside_checks
from orbi.config import load_settings
from orbi.contracts import failover
from orbi.contracts.audio import SPEAKING_RATE, silence
from orbi.contracts.errors import OrbiError
from orbi.fakes.sound import FakeVoice
from orbi.speech.decoding import read_wav_header

SIX_WORDS = "Red cats can sit and nap."


@pytest.fixture
async def server(monkeypatch):
    monkeypatch.setattr(audio_services, "VOICE_SECONDS", 60)
    monkeypatch.setattr(failover, "LONGEST_PROBE_SECONDS", 0.05)
    async with AudioServer().serving() as server:
        yield server


@pytest.fixture
def locally(monkeypatch):
    """What the local voice was asked to say. It says it in no time."""
    texts = []

    async def speak(self, chunk):
        texts.append(chunk.text)
        return silence(100)

    monkeypatch.setattr(FakeVoice, "speak", speak)
    return texts


def eleven(server, **more):
    return {
        "voice": f"elevenlabs:{VOICE_ID}",
        "elevenlabs_url": server.url,
        "elevenlabs_api_key": KEY,
        "local_voice": "fake",
        "persona": "plain",
    } | more


def compatible(server, **more):
    url = f"{server.url}/v1"
    return eleven(server, voice="server:heart", voice_url=url, voice_key=KEY) | more


def notices(rig):
    return " ".join(event.message for event in rig.of("notice"))


def sounding(audio):
    loud = np.flatnonzero(np.abs(audio) > 0.05)
    return audio[loud[0] : loud[-1]] if len(loud) else audio[:0]


def pitch(audio):
    return np.abs(np.fft.rfft(audio)).argmax() * SPEAKING_RATE / len(audio)


@pytest.mark.parametrize("service", [eleven, compatible])
async def test_a_reply_is_heard_before_all_of_its_audio_has_come(server, locally, service):
    server.stops_at = 0.3
    async with robot("Hello there.", **service(server)) as rig:
        await rig.type("Hi.")
        await until(lambda: rig.tape.recording.any())
        assert rig.texts("said") == []
        server.go_on.set()
        await rig.settle()
    assert (rig.texts("said"), locally) == (["Hello there."], [])
    voiced = rig.tape.recording
    assert np.flatnonzero(np.abs(voiced) > 0.05)[0] < 0.05 * SPEAKING_RATE
    assert pitch(sounding(voiced)) == pytest.approx(TONE_HZ, abs=5)
    assert np.abs(voiced).max() < 0.35
    assert voiced @ voiced / SPEAKING_RATE / 0.045 == pytest.approx(12 / LETTERS_PER_SECOND, 0.1)


async def test_the_personas_effects_and_cues_apply(server, tmp_path):
    persona = tmp_path / "deep.toml"
    persona.write_text('name = "Deep"\nprompt = "Hi."\n[effects]\nsemitones = -12\n')
    async with robot("[happy] Hello there.", **eleven(server, persona=str(persona))) as rig:
        await rig.turn("Hi.")
    assert pitch(sounding(rig.tape.recording)) == pytest.approx(TONE_HZ / 2, abs=30)
    assert len(rig.of("cue")) == 1


@pytest.mark.parametrize(
    ("model", "extras"),
    [("eleven_flash_v2_5", {"language_code": "de", "previous_text": "Ja."}), ("eleven_v4", {})],
)
async def test_a_model_is_sent_only_the_fields_that_it_takes(server, model, extras):
    async with robot("Ja. Gut.", **eleven(server, elevenlabs_model=model, language="de")) as rig:
        await rig.turn("Hi.")
    assert server.spoken[1] == {"text": "Gut.", "model_id": model} | extras


async def test_an_interruption_closes_the_request_and_keeps_only_what_was_heard(server, locally):
    server.stops_at = 0.72  # a little into the third word
    async with robot(SIX_WORDS, **eleven(server)) as rig:
        await rig.type("Hi.")
        await until(lambda: len(sounding(rig.tape.recording)) > 0.6 * SPEAKING_RATE)
        await until(lambda: not rig.robot.stage.expression.mixer.sounding)
        await rig.robot.conversation.interrupt()
        await until(lambda: server.hang_ups)
    assert (rig.texts("said"), locally) == (["Red cats"], [])
    assert "takes over" not in notices(rig)


@pytest.mark.parametrize(
    ("service", "breaks"), [(eleven, True), (compatible, True), (eleven, False)]
)
async def test_after_a_break_or_a_stall_the_local_voice_goes_on_from_that_word(
    server, locally, monkeypatch, service, breaks
):
    server.stops_at, server.breaks = 0.9, breaks  # at the end of "can"
    if not breaks:
        monkeypatch.setattr(audio_services, "VOICE_SECONDS", 3)
        monkeypatch.setattr(failover, "STALL_SECONDS", 0)
    async with robot(f"{SIX_WORDS} So do I.", **service(server)) as rig:
        await rig.turn("Hi.")
    assert locally == ["can sit and nap.", "So do I."]
    assert rig.texts("said") == [SIX_WORDS, "So do I."]


async def test_a_hang_is_given_up_on(server, locally, monkeypatch):
    monkeypatch.setattr(audio_services, "VOICE_SECONDS", 0.1)
    server.fault = HANG
    async with robot("One.", **eleven(server)) as rig:
        await rig.turn("Hi.")
    assert locally == rig.texts("said") == ["One."]
    assert "silent for too long. The local voice takes over." in notices(rig)


@pytest.mark.parametrize("service", [eleven, compatible])
async def test_it_comes_back_by_itself_and_no_probe_holds_words(server, locally, service):
    server.may_read_voices = False
    async with robot("One.", "Two.", *["Yes."] * 5000, **service(server)) as rig:
        await rig.turn("Hi.")
        server.fault = Refusal(503, {})
        await rig.turn("Hi.")
        asked = len(server.requests)
        await until(lambda: len(server.requests) > asked)
        server.fault = None
        while "is back" not in notices(rig):
            await rig.turn("Hi.")
    assert locally[0] == "Two."
    assert [word in b" ".join(server.requests[asked:]) for word in (b"Two", b"Yes")] == [
        False,
        True,
    ]
    assert (len(server.spoken), notices(rig).count("takes over"), rig.of("error")) == (2, 1, [])


@pytest.mark.parametrize(
    ("service", "fault", "fix"),
    [
        (eleven, eleven_error(400, "quota_exceeded"), "quota is spent"),
        (eleven, eleven_error(401, "quota_exceeded", field="code"), "quota is spent"),
        (eleven, eleven_error(400, "invalid_api_key", KEY), "check ELEVENLABS_API_KEY"),
        (eleven, eleven_error(400, "voice_not_found"), "Default voices were retired"),
        (eleven, eleven_error(402, "paid_plan_required"), "library voices"),
        (eleven, eleven_error(429, "too_many_concurrent_requests"), "whatever else"),
        (eleven, eleven_error(429, "system_busy"), "busy"),
        (eleven, eleven_error(400, "model_not_found"), "eleven_flash_v2_5"),
        (eleven, Refusal(200, b"<p>Log in to the Wi-Fi</p>" * 999, "text/html"), "not the audio"),
        (eleven, Refusal(200, b"", "audio/pcm"), "no sound"),
        (compatible, Refusal(200, b"OggS" * 99, "audio/ogg"), "not the audio"),
        (compatible, openai_error(401, "invalid_api_key", KEY), "check voice_key"),
        (compatible, openai_error(429, "insufficient_quota"), "add credit"),
        (compatible, openai_error(400, "bad", "Voice not found"), "has a voice 'heart'"),
        (compatible, openai_error(404, "model_not_found"), "retired on 6 January 2027"),
        (compatible, Refusal(404, {"detail": "Not Found"}), "often /v1"),
    ],
)
async def test_a_refusal_names_its_fix_and_never_the_key(server, locally, service, fault, fix):
    server.fault = fault
    async with robot("One.", **service(server)) as rig:
        await rig.turn("Hi.")
    assert (locally, rig.of("error")) == (["One."], [])
    assert fix in notices(rig)
    assert KEY not in json.dumps([event.as_json() for event in rig.events])


async def test_keys_and_addresses_alone_select_nothing(server, monkeypatch):
    monkeypatch.setenv("ELEVENLABS_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    urls = dict.fromkeys(("elevenlabs_url", "voice_url", "ears_url", "openai_url"), server.url)
    assert outside_checks(load_settings(**urls)) == []
    async with robot("One.", **urls) as rig:
        await rig.spoken_turn("Hi.")
    assert (rig.texts("said"), server.requests) == (["One."], [])


async def test_the_list_of_parts_says_what_leaves_the_machine(server):
    async with robot(
        **eleven(server, ears="server", ears_url=server.url, local_ears="fake")
    ) as rig:
        parts = "; ".join(map(str, rig.robot.parts))
    assert "at ElevenLabs, so replies leave this machine; local voice: spelt" in parts
    assert "on this machine; local ears: spelt" in parts
    far = load_settings(voice="server:a", voice_url="https://me:secret@tts.invalid/v1?key=secret")
    [(description, _)] = outside_checks(far)
    assert description.endswith("at https://tts.invalid/v1, so replies leave this machine")


@pytest.mark.parametrize(
    ("service", "change", "fix"),
    [
        (eleven, {}, None),
        (compatible, {}, None),
        (eleven, {"elevenlabs_api_key": "wrong"}, "check ELEVENLABS_API_KEY"),
        (eleven, {"elevenlabs_api_key": None}, "set ELEVENLABS_API_KEY"),
        (eleven, {"voice": "elevenlabs:Rachel"}, "My Voices"),
        (compatible, {"voice_key": "wrong"}, "check voice_key"),
        (compatible, {"voice_url": None}, "set voice_url"),
    ],
)
async def test_a_check_names_the_fix_and_has_nothing_spoken(server, service, change, fix):
    [(_, check)] = outside_checks(load_settings(**service(server, **change)))
    if fix:
        with pytest.raises(OrbiError, match=fix):
            await check()
    else:
        await check()
    assert server.spoken == []


@pytest.mark.parametrize(
    ("voice", "fix"),
    [
        ("elevenlabs", "elevenlabs:VOICE_ID"),
        (f"elevenlabs:{KEY}", "not its name or your key"),
        ("openai:alloy", "retired as of 2027-01-06"),
        ("pipper", "one of piper"),
    ],
)
def test_a_wrong_voice_setting_is_refused(voice, fix):
    with pytest.raises(OrbiError, match=fix) as raised:
        load_settings(voice=voice)
    assert KEY not in str(raised.value)


@pytest.mark.parametrize("size", [None, 0, 0xFFFFFFFF])
@pytest.mark.parametrize(
    ("rate", "subtype", "channels"),
    [(16_000, "PCM_16", 1), (44_100, "FLOAT", 2), (24_000, "PCM_24", 1)],
)
async def test_a_wav_is_read_by_its_own_header_however_it_is_cut(rate, subtype, channels, size):
    file = io.BytesIO()
    soundfile.write(file, np.tile(tone("a", rate), (channels, 1)).T, rate, subtype, format="WAV")
    wav = bytearray(file.getvalue())
    if size is None:
        wav += b"LIST" + b"loud" * 500
    else:  # a server that streams cannot know the size
        for at in (4, wav.index(b"data") + 4):
            struct.pack_into("<I", wav, at, size)

    async def arriving():
        cuts = [*range(0, 140, 7), *range(140, len(wav), 4999)]
        for start, end in zip(cuts, [*cuts[1:], None], strict=True):
            yield bytes(wav[start:end])

    decoder, first = await read_wav_header(body := arriving())
    pieces = [decoder.decode(first), *[decoder.decode(data) async for data in body]]
    audio = np.concatenate([*pieces, decoder.flush()])
    assert len(audio) == pytest.approx(len(tone("a", SPEAKING_RATE)), abs=2)
    assert pitch(sounding(audio)) == pytest.approx(TONE_HZ, abs=15)
