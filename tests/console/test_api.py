import json
import os
import socket
import ssl
from pathlib import Path

import httpx
import numpy as np
import pytest
from consoles import browsing, console, get, socket_to
from programs import FAKES
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from orbi.contracts.audio import from_pcm

BLOCK = bytes(2 * 480)


@pytest.fixture
def orbi():
    with console("--persona", "plain", **FAKES) as orbi:
        yield orbi


def test_no_other_page_or_host_name_gets_in(orbi):
    url, other = orbi.url, "http://other.test"
    assert get(url, headers={"Host": "other.test"}).status_code == 400
    assert get(f"{url}/api/view", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    with httpx.Client(base_url=url, trust_env=False) as client:
        assert client.post("/api/settings", json={}, headers={"Origin": other}).status_code == 403
        assert client.post("/api/settings", content=bytes(200_000)).status_code == 413
        assert client.post("/api/settings", json={"brain": "scripted:x"}).status_code == 409
    for path in ("live", "sound?rate=16000", "webcam"):
        for origin in (other, "http://127.0.0.1:1", None):
            with pytest.raises(InvalidStatus):
                connect(f"{url.replace('http', 'ws')}/api/{path}", origin=origin, proxy=None)
    rebound = socket.create_connection(("127.0.0.1", httpx.URL(url).port))
    with rebound, pytest.raises(InvalidStatus):
        connect("ws://other.test/api/live", sock=rebound, origin=other)


def test_another_address_needs_the_token_and_is_served_over_https():
    home = Path(os.environ["ORBI_HOME"])
    with console("--host", "127.0.0.2", **FAKES) as orbi:
        token = (home / "console.token").read_text()
        trust = ssl.create_default_context(cafile=home / "console.pem")
        assert orbi.url.startswith("https://127.0.0.2:")
        for path in ("/", "/api/memory/export", "/?token=wrong"):
            assert get(orbi.url + path, verify=trust).status_code == 401
        live = f"{orbi.url.replace('http', 'ws')}/api/live"
        with pytest.raises(InvalidStatus):
            connect(live, origin=orbi.url, ssl=trust, proxy=None)
        link = orbi.stderr.readline().split()[1]
        assert link == f"{orbi.url}/?token={token}"
        with browsing(link) as page:
            assert token not in page.url + page.content()
    assert all(
        (home / name).stat().st_mode & 0o77 == 0 for name in ("console.token", "console.pem")
    )


def test_the_console_cannot_send_a_key_to_another_server():
    with console(LLM_API_TOKEN="a-key-for-one-server", **FAKES) as orbi:
        change = {"llm_base_url": "http://127.0.0.1:1/v1"}
        refusal = httpx.post(f"{orbi.url}/api/settings", json=change, trust_env=False).text
        assert "would go to the new server" in refusal
        assert "a-key" not in get(f"{orbi.url}/api/settings").text


def test_a_bad_command_is_answered_and_the_socket_lives_on(orbi):
    with socket_to(orbi.url, "live") as live:
        for message in ("{", b"\xff", '{"do": "play"}', json.dumps({"do": "say", "text": "Hi."})):
            live.send(message)
        kinds = []
        while "said" not in kinds:
            kinds.append(json.loads(live.recv(10))["event"])
    assert kinds.count("error") == 3


def test_a_typed_turn_is_followed_to_the_samples_pushed_to_the_page(orbi):
    with socket_to(orbi.url, "sound?rate=24000") as sound, socket_to(orbi.url, "live") as live:

        def exchange():
            sound.send(BLOCK)
            return from_pcm(sound.recv(10))

        for _ in range(5):
            assert not exchange().any()
        live.send(json.dumps({"do": "say", "text": "Hi."}))
        orbi.until("heard")
        while not (first := exchange()).any():
            pass
        played = np.concatenate([first, *(exchange() for _ in range(60))])
        assert json.loads(orbi.until("said").splitlines()[-1])["text"] == "You said: Hi."
    assert (played > 0.1).sum() / 24_000 == pytest.approx(3 * 0.25, abs=0.01)


def test_only_the_page_that_asked_last_has_the_microphone(orbi):
    with socket_to(orbi.url, "sound?rate=24000") as first:
        first.send(BLOCK)
        first.recv(10)
        with socket_to(orbi.url, "sound?rate=24000") as second:
            second.send(BLOCK)
            second.recv(10)
            first.send(BLOCK)
            with pytest.raises(ConnectionClosed):
                first.recv(10)
