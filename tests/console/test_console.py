import json
import socket

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright
from programs import FAKES, need, running
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect


@pytest.fixture
def url():
    with running("--port", "0", "--body", "sim", **FAKES) as orbi:
        yield json.loads(orbi.until("ready").splitlines()[-1])["message"].split()[-1]


def test_a_typed_message_goes_round_in_a_browser_and_markup_stays_text(url):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=need("chromium")).new_page()
        page.goto(url)
        expect(page.get_by_role("status")).to_have_text("idle")
        page.get_by_label("Message").fill("Hello <img src=x> there.")
        page.keyboard.press("Enter")
        for _ in range(2):
            expect(page.locator(".heard")).to_have_text("Hello <img src=x> there.")
            expect(page.locator(".said")).to_have_text("You said: Hello there.")
            assert page.locator("main img").count() == 0
            page.reload()


def test_no_other_page_or_host_name_gets_in(url):
    live = f"{url.replace('http', 'ws')}/api/live"
    assert httpx.get(url, headers={"Host": "other.test"}).status_code == 400
    with pytest.raises(InvalidStatus):
        connect(live, origin="http://other.test")
    rebound = socket.create_connection(("127.0.0.1", httpx.URL(url).port))
    with rebound, pytest.raises(InvalidStatus):
        connect("ws://other.test/api/live", sock=rebound, origin="http://other.test")


def test_a_bad_command_is_answered_and_the_socket_lives_on(url):
    with connect(f"{url.replace('http', 'ws')}/api/live", origin=url) as live:
        for message in ("{", b"\xff", json.dumps({"do": "say", "text": "Hi."})):
            live.send(message)
        kinds = []
        while "said" not in kinds:
            kinds.append(json.loads(live.recv(10))["event"])
    assert kinds.count("error") == 2
