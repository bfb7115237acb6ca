import numpy as np
import pytest
import soundfile
from consoles import browsing, console
from playwright.sync_api import expect

pytestmark = pytest.mark.models


def test_a_turn_spoken_into_the_browsers_microphone_is_answered(spoken, tmp_path):
    words, rate = soundfile.read(spoken("What is the capital of France?"))
    soundfile.write("microphone.wav", np.pad(words, (2 * rate, rate)), rate)
    with (
        console("--brain", "scripted") as orbi,
        browsing(orbi.url, tmp_path / "microphone.wav") as page,
    ):
        page.get_by_role("button", name="Talk through this browser").click()
        expect(page.locator(".heard")).to_contain_text("capital of France")
        expect(page.locator(".said")).to_contain_text("capital of France")
        expect(page.locator("#stages")).to_contain_text("transcribing")
