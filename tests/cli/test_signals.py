import os
import signal
from pathlib import Path

import pytest
from programs import events, running

SCRIPT = """
[[steps]]
calls.remember.fact = "The cat is Pickles."

[[steps]]
say = "Off I go."
calls.move = { direction = "left", amount = 360 }
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_mid_reply_stops_the_wheels_and_loses_nothing_acknowledged(number):
    Path("script.toml").write_text(SCRIPT)
    with running("chat", "--brain", "scripted:script.toml") as orbi:
        orbi.type("Spin.")
        orbi.until("said")
        orbi.send_signal(number)
        rest, errors = orbi.stdout.read(), orbi.stderr.read()
        orbi.wait()
    assert errors == ""
    assert "Pickles" in (Path(os.environ["ORBI_HOME"]) / "memory.jsonl").read_text()
    if number != signal.SIGKILL:
        assert orbi.returncode == 128 + number
        assert events(rest, "interrupted")
        assert all("Stopped partway" in event["result"] for event in events(rest, "tool"))
