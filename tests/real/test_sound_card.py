"""Through the real PortAudio, against a private PulseAudio whose one card is 48 kHz stereo."""

import os
import subprocess
import tempfile
from pathlib import Path

import pytest
from programs import events, need, run, running

pytestmark = pytest.mark.models


@pytest.fixture
def sound_server():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "alsa.conf").write_text("pcm.!default { type pulse }\n")
        variables = {
            "PULSE_SERVER": f"unix:{folder}/socket",
            "PULSE_SINK": "speaker",
            "PULSE_SOURCE": "room.monitor",
            "ALSA_CONFIG_PATH": f"{folder}/alsa.conf",
        }
        modules = [
            f"module-native-protocol-unix socket={folder}/socket auth-anonymous=1",
            "module-null-sink sink_name=room rate=48000 channels=2 norewinds=1",
            "module-null-sink sink_name=speaker rate=48000 channels=2 norewinds=1",
        ]
        command = [need("pulseaudio"), "-n", "--exit-idle-time=-1", "--use-pid-file=no"]
        command += ["--log-level=info", *(f"--load={module}" for module in modules)]
        private = {"HOME": folder, "XDG_RUNTIME_DIR": folder, "XDG_CONFIG_HOME": folder}
        private |= {"DBUS_SESSION_BUS_ADDRESS": f"unix:path={folder}/none", "LC_ALL": "C"}
        with subprocess.Popen(command, env=os.environ | private, stderr=subprocess.PIPE) as server:
            try:
                assert any(b"startup complete" in line for line in server.stderr)
                yield variables
            finally:
                server.kill()


def test_orbi_hears_and_answers_through_a_sound_card(sound_server, spoken):
    question = spoken("What is the capital of France?")
    assert "* default" in run("devices", **sound_server).stdout
    with running("--port", "0", "--microphone", "def", **sound_server) as orbi:
        orbi.until("ready")
        play = [need("paplay"), "--device=room", question]
        subprocess.run(play, env=os.environ | sound_server, check=True)
        output = orbi.until("turn")
    assert "capital of France" in events(output, "heard")[0]["text"]
    assert events(output, "turn")[0]["first_sound_ms"]
