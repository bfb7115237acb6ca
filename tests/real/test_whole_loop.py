import asyncio
import difflib
import os
import re
import signal
from pathlib import Path

import httpx
import numpy as np
import psutil
import pytest
import soundfile
from PIL import Image, ImageDraw
from programs import events, run, running, said

from orbi.cli.talk import read_audio

pytestmark = [pytest.mark.models, pytest.mark.usefixtures("store")]


def words(text):
    return re.findall(r"[a-z0-9]+", text.lower().replace("'", ""))  # "it's" sounds as "its"


def gone(processes):
    """An orphan that has exited stays a zombie where nothing reaps it."""
    for _ in range(100):
        _, alive = psutil.wait_procs(processes, 0.1)
        if all(process.status() == psutil.STATUS_ZOMBIE for process in alive):
            return True
    return False


def test_speech_in_gives_speech_out_that_transcribes_to_what_was_said(spoken, ears):
    question = spoken("What is the capital of France?")
    offline = {"HF_ENDPOINT": "http://127.0.0.1:1"}
    done = run("talk", question, "--out", "reply.wav", "--persona", "plain", "--json", **offline)
    assert (done.returncode, done.stderr) == (0, "")
    assert words(events(done.stdout, "heard")[0]["text"]) == words("what is the capital of france")
    assert "paris" in words(said(done.stdout))
    played = words(asyncio.run(ears.transcribe(read_audio(Path("reply.wav")))))
    assert "paris" in played
    assert difflib.SequenceMatcher(None, played, words(said(done.stdout))).ratio() >= 0.8


def test_told_a_pets_name_then_killed_it_knows_after_a_restart(spoken):
    with running("talk", spoken("My dog is called Charlie.")) as orbi:
        orbi.until("said")
        engines = psutil.Process(orbi.pid).children(recursive=True)
        orbi.kill()
    assert engines
    assert gone(engines)
    done = run("talk", spoken("What is my dog's name?"), "--json")
    assert "charlie" in words(said(done.stdout))


def test_it_comes_closer_looks_and_is_right_about_the_colour(spoken):
    clips = spoken("Come closer."), spoken("What colour is the thing in front of you?")
    output = run("talk", *clips, "--json").stdout
    move, *looks = events(output, "tool")
    assert (move["name"], {look["name"] for look in looks}) == ("move", {"see"})
    assert re.fullmatch(r"Moved forward [1-9]\d* cm\.", move["result"])
    assert "red" in words(said(output))


def test_it_looks_at_a_given_picture_and_stays_put_when_not_asked_to_move():
    picture = Image.new("RGB", (640, 480), "white")
    ImageDraw.Draw(picture).rectangle((200, 120, 440, 360), "green")
    picture.save("view.png")
    lines = ["What colour is that?", "Don't move.", "Lock the door.", "That film was so moving."]
    output = run("chat", "--body", "sim:view.png", "--json", typed="\n".join(lines)).stdout
    assert "green" in words(said(output))
    assert "move" not in [event["name"] for event in events(output, "tool")]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_crashed_engine_is_restarted_and_a_signal_leaves_no_child(number):
    with running("chat") as orbi:
        orbi.type("Hello.")
        orbi.until("turn")
        [engine] = psutil.Process(orbi.pid).children()
        [listener] = [c for c in engine.net_connections() if c.status == psutil.CONN_LISTEN]
        assert listener.laddr.ip == "127.0.0.1"
        keyless = httpx.post(f"http://127.0.0.1:{listener.laddr.port}/completion", json={})
        assert keyless.status_code == 401
        engine.kill()
        orbi.type("Count to five.")
        assert not events(orbi.until("said"), "error")
        engines = psutil.Process(orbi.pid).children()
        os.kill(orbi.pid, number)
        assert orbi.wait() == 128 + number
        assert orbi.stderr.read() == ""
    assert gone(engines)


def test_the_brain_waits_through_a_pause_in_an_unfinished_sentence(spoken):
    halves = [read_audio(spoken(text)) for text in ("Please remind me to,", "water the plants.")]
    pause = np.zeros(int(0.68 * 16_000), np.float32)  # 900 ms, with the voice's own
    soundfile.write("paused.wav", np.concatenate([halves[0], pause, halves[1]]), 16_000)
    [heard] = events(run("talk", "paused.wav", "--json").stdout, "heard")
    assert {"remind", "plants"} <= set(words(heard["text"]))
