"""A running console, and a real browser on it."""

import json
from contextlib import contextmanager

import httpx
from playwright.sync_api import expect, sync_playwright
from programs import need, running
from websockets.sync.client import connect


@contextmanager
def console(*arguments, **variables):
    with running("--port", "0", "--body", "sim", *arguments, **variables) as orbi:
        orbi.url = json.loads(orbi.until("ready").splitlines()[-1])["message"].split()[-1]
        yield orbi


def socket_to(url, path):
    return connect(f"{url.replace('http', 'ws')}/api/{path}", origin=url, proxy=None)


def get(url, **options):
    return httpx.get(url, trust_env=False, **options)


@contextmanager
def browsing(url, microphone=None, state="idle"):
    """Any error in the page's scripts fails the test."""
    flags = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
    flags += [f"--use-file-for-fake-audio-capture={microphone}%noloop"] * bool(microphone)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=need("chromium"), args=flags)
        page, errors = browser.new_page(ignore_https_errors=True), []
        page.on("pageerror", lambda error: errors.append(error))
        expect.set_options(timeout=20_000)
        page.goto(url)
        expect(page.get_by_role("status")).to_have_text(state)
        yield page
    assert not errors
