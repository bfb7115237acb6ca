"""The lock files, and how an extra stays installed."""

import re
import runpy
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def pins(name):
    text = (ROOT / f"requirements/{name}.txt").read_text()
    assert "://" not in text
    return set(re.findall(r"^([\w.-]+)==(\S+)", text, re.MULTILINE))


def test_an_extra_moves_only_the_versions_that_it_must():
    assert pins("run") < pins("firmware") < pins("dev")
    assert pins("run") < pins("train")
    moved = {name for name, _ in pins("run") - pins("reachy")}
    assert moved <= {"huggingface-hub", "onnxruntime", "websockets"}


def test_an_extra_is_put_back_on_top_unless_it_failed(tmp_path, monkeypatch):
    script = runpy.run_path(ROOT / "script/_setup.py")
    for name in ("python", "uv"):
        path = Path(script["program"](name, tmp_path))
        path.parent.mkdir(exist_ok=True)
        path.touch()

    def installed_by(lock, extra="", failing=None):
        locks = []

        def call(command, **_):
            locks.append(Path(command[-1]).stem)
            return locks[-1] == failing

        monkeypatch.setattr(subprocess, "call", call)
        script["set_up"](lock, tmp_path, with_orbi=False, extra=extra)
        return locks

    with pytest.raises(SystemExit):
        installed_by("run", "reachy", failing="reachy")
    assert installed_by("run") == ["run"]
    assert installed_by("run", "reachy") == ["run", "reachy"]
    assert installed_by("run") == []
    assert installed_by("dev") == ["dev", "reachy"]
    assert installed_by("run", "firmware") == ["run", "firmware", "reachy"]
