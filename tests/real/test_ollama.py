import os
import socket
import subprocess
import time
from contextlib import suppress

import httpx
import psutil
import pytest
from programs import events, need, run, running, said

from orbi.app.adapters import SHIPPED
from orbi.app.wiring import model_store
from orbi.brains.ollama import modelfile
from orbi.config import load_settings
from orbi.models import catalogue

pytestmark = pytest.mark.models
PERSONA = 'name = "Pip"\nprompt = "You are Pip, a robot."\ncues = []\ntools = ["move"]\n'


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    """A real Ollama with Orbi's own model imported, for which it has no tools."""
    program, folder = need("ollama"), tmp_path_factory.mktemp("ollama")
    store = model_store(load_settings())
    store.fetch([catalogue.BRAIN], lambda _: None)
    with socket.create_server(("127.0.0.1", 0)) as free:
        url = f"http://127.0.0.1:{free.getsockname()[1]}"
    env = os.environ | {"HOME": str(folder), "OLLAMA_HOST": url, "OLLAMA_NO_CLOUD": "1"}
    env |= {"OLLAMA_MODELS": str(folder / "models")}
    model = store.path(catalogue.BRAIN) / "model.gguf"
    (folder / "small").write_text(f"FROM {model}\n")
    (folder / "trained").write_text(modelfile(str(model), str(SHIPPED)))
    with (folder / "log").open("w") as log:
        server = psutil.Popen([program, "serve"], env=env, stdout=log, stderr=log)
    try:
        while subprocess.run([program, "list"], env=env, capture_output=True).returncode:
            assert server.poll() is None, (folder / "log").read_text()
            time.sleep(0.1)
        for name in ("small", "trained"):
            create = [program, "create", name, "-f", folder / name]
            subprocess.run(create, env=env, check=True, capture_output=True)
        yield url
    finally:
        for process in (*server.children(recursive=True), server):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        server.wait()
        for blob in folder.glob("models/blobs/*"):
            blob.unlink()


def test_a_model_with_no_tools_talks_and_moves_and_stays_loaded(ollama, tmp_path):
    (tmp_path / "pip.toml").write_text(PERSONA)
    variables = {"ORBI_OLLAMA_URL": ollama, "ORBI_OLLAMA_CONTEXT_TOKENS": "2304"}
    variables |= {"ORBI_EMBEDDED_BACKUP": "0", "ORBI_RECALL": "words"}
    with running("chat", "--brain", "ollama:small", "--persona", "pip.toml", **variables) as orbi:
        orbi.type("What is the capital of France?")
        answer = orbi.until("turn")
        orbi.type("Move forward 30 centimetres.")
        action = orbi.until("turn")
    assert "Paris" in said(answer)
    assert events(action, "tool")[0]["result"] == "Moved forward 30 cm."
    [loaded] = httpx.get(f"{ollama}/api/ps", trust_env=False).json()["models"]
    assert loaded["context_length"] == 2304
    assert int(loaded["expires_at"][:4]) > time.localtime().tm_year + 1


def test_the_exported_modelfile_gives_a_model_that_needs_no_examples(ollama):
    variables = {"ORBI_OLLAMA_URL": ollama, "ORBI_OLLAMA_CONTEXT_TOKENS": "2048"}
    variables |= {"ORBI_EMBEDDED_BACKUP": "0", "ORBI_RECALL": "words"}
    arguments = "chat", "--json", "--brain", "ollama:trained", "--persona", "rocky"
    output = run(
        *arguments, typed="Back up 25 centimetres.\nWhat do you see?\n", **variables
    ).stdout
    assert [tool["result"] for tool in events(output, "tool")] == ["Moved backward 25 cm."]
    assert "no eyes" in said(output).lower()


def test_a_model_that_is_not_there_gets_the_command_to_pull_it(ollama):
    done = run("chat", "--brain", "ollama:absent", ORBI_OLLAMA_URL=ollama, ORBI_EMBEDDED_BACKUP="0")
    assert "ollama pull absent" in done.stderr
