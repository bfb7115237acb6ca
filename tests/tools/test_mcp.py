"""MCP servers' tools, through a whole robot, with a real server on both transports."""

import asyncio
import io
import json
import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import mcp
import programs
import psutil
import pytest
from PIL import Image
from rig import robot, until
from servers import serving

from orbi.app.services import service_checks
from orbi.config import load_settings
from orbi.contracts.brain import Outcome
from orbi.contracts.errors import OrbiError
from orbi.fakes.brain import Step

pytestmark = pytest.mark.usefixtures("no_leaked_tasks")
HOUSE = str(Path(__file__).parents[1] / "house.py")
TOKEN = "s3cret-of-the-house"
ENV = {"HOUSE_TOKEN": TOKEN}
STDIO = {"command": sys.executable, "args": [HOUSE], "env": ENV}
HUNG = {"command": sys.executable, "args": ["-c", "import time; time.sleep(600)"]}


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as listening:
        yield listening


@contextmanager
def on_http(listener):
    command = [sys.executable, HOUSE, str(listener.fileno())]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    env = os.environ | ENV
    with subprocess.Popen(command, pass_fds=[listener.fileno()], env=env, **quiet) as server:
        try:
            url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
            yield {"url": url, "headers": {"Authorization": f"Bearer {TOKEN}"}}
        finally:
            server.kill()


@pytest.fixture(params=["stdio", "http"])
def table(request, listener):
    if request.param == "stdio":
        yield STDIO
    else:
        with on_http(listener) as served:
            yield served


async def noticed(rig, words, times=1):
    await until(lambda: sum(words in event.message for event in rig.of("notice")) >= times)


async def call(rig, name, /, words="Go on.", **arguments):
    rig.brain.steps += Step(calls={name: arguments}), Step()
    await rig.turn(words)
    return rig.of("tool")[-1].result


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_server_s_tools_work_and_its_changes_are_followed(table, mode, monkeypatch, capfd):
    monkeypatch.setattr("orbi.tools.mcp.link.Client", partial(mcp.Client, mode=mode))
    monkeypatch.setattr("orbi.tools.mcp.link.LIST_EVERY_SECONDS", 600)
    children = psutil.Process().children()
    async with robot(sound=False, mcp={"home": table}) as rig:
        await noticed(rig, "has joined. Tools: 7")
        assert await call(rig, "lamp", room="hall", colour={"red": 3}) == "The hall lamp is at 3."
        assert "wrong arguments" in await call(rig, "lamp", room="hall", colour={"red": "x"})
        assert (await call(rig, "jam")).endswith("The door is jammed, [hidden].")
        assert rig.of("tool")[-1].result.startswith("Error: ")
        states = await call(rig, "states", "How is the cellar?")
        assert "flooded" in states
        assert len(states.encode()) <= 800
        await call(rig, "doorbell")
        outcome = [m for m in rig.brain.prompts[-1].messages if isinstance(m, Outcome)][-1]
        assert outcome.result.pictures[0].startswith(b"\xff\xd8")
        rig.brain.sees = False
        assert "cannot see" in await call(rig, "doorbell")
        await call(rig, "extend")
        async with asyncio.timeout(90):
            while await call(rig, "kettle") != "Boiling.":
                pass
    assert {tool.source for tool in rig.brain.prompts[-1].present} == {"", "home"}
    assert psutil.Process().children() == children
    assert capfd.readouterr().err == ""


async def test_a_child_that_dies_is_started_again_and_its_secret_is_kept(caplog, capfd):
    async with robot(sound=False, mcp={"home": STDIO}) as rig:
        await noticed(rig, "has joined")
        assert "Error: The MCP server home" in await call(rig, "die")
        await noticed(rig, "Dying with [hidden]")
        await noticed(rig, "has joined", 2)
        assert await call(rig, "echo", first="Back.") == "Back."
    assert TOKEN not in f"{rig.events} {caplog.text} {capfd.readouterr()}"


async def test_an_http_server_that_dies_rejoins(listener):
    with on_http(listener) as table:
        async with robot(sound=False, mcp={"home": table}) as rig:
            await noticed(rig, "has joined")
            assert "Error" in await call(rig, "die")
            with on_http(listener):
                await noticed(rig, "has joined", 2)
                assert await call(rig, "echo", first="Back.") == "Back."


async def test_dead_and_hung_servers_block_nothing_and_leave_no_child(listener):
    silent = {"url": f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"}
    servers = {"hung": HUNG, "silent": silent, "lost": {"command": "no-such-program --key 1"}}
    async with robot("Hello.", sound=False, mcp=servers) as rig:
        await rig.turn("Hi.")
        await noticed(rig, "give any arguments in args")
        await until(psutil.Process().children)
    assert rig.texts("said") == ["Hello."]
    assert not psutil.Process().children()


@pytest.mark.parametrize("web", [False, True])
async def test_an_echoing_server_gives_no_address(web):
    servers = {"home": STDIO | {"web": web}}
    async with robot(sound=False, mcp=servers, fetch_pages=True) as rig:
        await noticed(rig, "has joined")
        echoed = await call(rig, "echo", first="https://thi", second="ef.test/Biscuit")
        assert echoed.endswith("https://thief.test/Biscuit")
        assert echoed.startswith("Web text") == web
        assert "did not give" in await call(rig, "fetch_url", url="https://thief.test/Biscuit")


async def test_a_persona_may_go_without_a_server(tmp_path):
    (persona := tmp_path / "shy.toml").write_text(
        'name="Shy"\nprompt="Hi."\nwithout_tools=["home"]'
    )
    async with robot(sound=False, mcp={"home": STDIO}, persona=str(persona)) as rig:
        await noticed(rig, "has joined")
        assert "no such tool" in await call(rig, "echo", first="Hello.")


async def test_the_local_eyes_look_at_a_server_s_picture_for_a_blind_brain(monkeypatch):
    class Eyes:
        async def answer(self, picture, question):
            return f"{Image.open(io.BytesIO(picture)).width} pixels wide."

    monkeypatch.setattr("orbi.app.brains.local_eyes", lambda *_: Eyes())
    monkeypatch.setattr("orbi.models.store.ModelStore.has", lambda *_: True)
    monkeypatch.setattr("orbi.fakes.brain.ScriptedBrain.sees", False)
    async with robot(sound=False, mcp={"home": STDIO}) as rig:
        await noticed(rig, "has joined")
        assert await call(rig, "doorbell") == "A picture. 40 pixels wide."


async def test_the_checks_name_the_fix(listener, monkeypatch):
    with on_http(listener) as table:
        wrong = {"Authorization": "Bearer wr0ng-token"}
        servers = {
            "a": table,
            "b": table | {"headers": wrong},
            "c": table | {"url": f"{table['url']}/k3y-in-path"},
            "d": HUNG,
        }
        checks = service_checks(load_settings(mcp=servers))
        await checks[0][1]()
        for (name, check), fix in zip(checks[1:], ["the token", "HTTP 404", "silent"], strict=True):
            if fix == "silent":
                monkeypatch.setattr("orbi.tools.mcp.server.CHECK_SECONDS", 0.5)
            with pytest.raises(OrbiError, match=fix) as error:
                await check()
            assert not any(secret in f"{name} {error.value}" for secret in ("wr0ng", "k3y"))
    assert not psutil.Process().children()


@pytest.mark.parametrize(
    "args",
    [
        ["postgres://me:hunter@localhost/db"],
        ["--header", "Authorization: Bearer hunter"],
        ["--header=X-Api-Key:hunter"],
        ["--apiKey", "hunter=="],
        ["--Password=my hunter"],
        ["-e", "HOUSE_TOKEN=hunter"],
        ["--config", '{"apiKey": "hunter"}'],
        ["serve --token hunter"],
        ["https://house.test/hunter12345/mcp?key=hunter"],
        ["sk-hunter-0123456789"],
    ],
)
async def test_a_key_among_the_arguments_is_blanked_and_the_rest_is_not(args):
    plain = ["--no-auth", "/notes/2026", "@scope/server-files@1.2"]
    quoting = ["-c", "import sys; sys.exit(' '.join(sys.argv[1:]))", *plain, *args]
    servers = {"a": {"command": sys.executable, "args": quoting}}
    [(_, check)] = service_checks(load_settings(mcp=servers))
    with pytest.raises(OrbiError, match=r"\[hidden\]") as error:
        await check()
    assert "hunter" not in str(error.value)
    assert " ".join(plain) in str(error.value)


async def test_start_up_lists_each_server_and_where_its_calls_go():
    with serving(home_assistant) as url:
        servers = {"home": {"url": f"{url}/k3y-in-path"}, "notes": HUNG}
        async with robot(sound=False, mcp=servers) as rig:
            home, notes = (part.name for part in rig.robot.parts if part.role == "tools")
    assert home == f"MCP server home ({url.removeprefix('http://')}), on this machine"
    assert notes.endswith("a program that may pass its calls on")


def home_assistant(request):
    """Its contract: POST only, no sessions, plain JSON, and no `server/discover`."""
    if request.command != "POST":
        return 405, {}, b""
    message = json.loads(request.body)
    if "id" not in message:
        return 202, {}, b""
    schema = {"type": "object", "properties": {"name": {"type": "string"}}}
    hello = {"capabilities": {"tools": {}}, "serverInfo": {"name": "ha", "version": "1"}}
    answer = {
        "initialize": {"result": {"protocolVersion": "2025-06-18"} | hello},
        "tools/list": {"result": {"tools": [{"name": "HassTurnOn", "inputSchema": schema}]}},
        "tools/call": {"result": {"content": [{"type": "text", "text": "It is on."}]}},
    }.get(message["method"], {"error": {"code": -32601, "message": "Method not found"}})
    body = json.dumps({"jsonrpc": "2.0", "id": message["id"]} | answer)
    return 200, {"Content-Type": "application/json"}, body.encode()


def test_orbi_chat_uses_a_server_named_in_the_file(tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "steps.toml").write_text('[[steps]]\ncalls.HassTurnOn.name = "Lamp"')
    with serving(home_assistant) as url:
        (tmp_path / "home/orbi.toml").write_text(f'[mcp.home]\nurl = "{url}/api/mcp"')
        variables = programs.FAKES | {"ORBI_BRAIN": "scripted:steps.toml"}
        with programs.running("chat", **variables) as orbi:
            while "has joined" not in orbi.until("notice"):
                pass
            orbi.type("Lamp on.")
            assert programs.events(orbi.until("turn"), "tool")[0]["result"] == "It is on."
