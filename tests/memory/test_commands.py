import json
import os
import shutil
from pathlib import Path

import pytest
from programs import FAKES, run, running

FIXTURE = Path(__file__).with_name("fixtures") / "format-1.jsonl"
LINES = [
    '{"text": "Zoë likes kites.", "id": 7, "speaker": "Ann", "time": "2020-05-08T13:56:00+02:00"}',
    '{"text": "The gate sticks."}',
    '{"text": "The gate sticks."}',
]


@pytest.fixture
def log():
    (home := Path(os.environ["ORBI_HOME"])).mkdir()
    return home / "memory.jsonl"


def listed(**variables):
    return [
        json.loads(line)
        for line in run("memory", "list", "--json", **variables).stdout.splitlines()
    ]


def test_a_log_of_format_1_opens_whole_and_export_then_import_is_lossless(log):
    shutil.copy(FIXTURE, log)
    facts = {r["text"]: r["confidence"] for r in listed() if r["vault"] == "semantic"}
    assert facts == {"The user moved to Porto.": 0.84}
    assert run("memory", "export", "out.jsonl").returncode == 0
    assert Path("out.jsonl").read_text() == FIXTURE.read_text() == log.read_text()
    for told in ("Imported 11; 0", "Imported 0; 11"):
        assert told in run("memory", "import", "out.jsonl", ORBI_HOME="other").stderr
        assert run("memory", "export", ORBI_HOME="other").stdout == FIXTURE.read_text()
    assert "already" in run("memory", "export", log).stderr


def test_a_file_as_windows_saves_it_imports_as_a_clean_one_and_only_once():
    Path("clean.jsonl").write_text("\n".join(LINES), encoding="utf-8")
    Path("windows.jsonl").write_bytes(("\ufeff" + "\r\n\r\n".join(LINES) + "\r\n").encode())
    run("memory", "import", "windows.jsonl")
    assert "Imported 0; 3" in run("memory", "import", "clean.jsonl").stderr
    kites, *gates = listed()
    assert kites.items() >= json.loads(LINES[0].replace("7,", '"7",')).items()
    assert [gate["vault"] for gate in (kites, *gates)] == ["episodic", "semantic", "semantic"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "cut', "invalid JSON"),
        ('{"txt": "a"}', "did you mean 'text'"),
        ('{"text": " "}', "text"),
        ('{"text": "a", "vault": "cellar"}', "vault"),
        ('{"text": "a", "time": "01/02/2024"}', "ISO 8601"),
        ('{"text": "Something else.", "id": "7"}', "another memory has the id"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_imported(log, line, cause):
    Path("in.jsonl").write_text(f"{LINES[0]}\n\n{line}\n", encoding="utf-8")
    done = run("memory", "import", "in.jsonl")
    assert (done.returncode, "line 3" in done.stderr, cause in done.stderr) == (1, True, True)
    assert not log.exists()


def test_search_answers_each_line_and_takes_any_text(log):
    shutil.copy(FIXTURE, log)
    output = run("memory", "search", "-k", "1", "--json", typed='dog\r\n" OR * NEAR(\n').stdout
    dog, noise = map(json.loads, output.splitlines())
    assert (dog["query"], [hit["id"] for hit in dog["hits"]]) == ("dog", ["5f1c0e9a7b2d4c63"])
    assert noise["hits"] == []


def test_forgetting_a_topic_shows_what_goes_and_needs_a_yes(log):
    shutil.copy(FIXTURE, log)
    done = run("memory", "forget", "my", "dog")
    assert (done.returncode, done.stdout.count("Biscuit")) == (1, 2)
    assert "Biscuit" in log.read_text()
    assert run("memory", "forget", "my dog", "--yes").returncode == 0
    assert run("memory", "forget", "b2e6f3a4c8d04719").returncode == 0
    assert len(log.read_text().splitlines()) == 8


def test_the_robot_and_the_command_use_the_memory_at_once(log):
    Path("steps.toml").write_text('[[steps]]\ncalls.recall.topic = "gate"\n[[steps]]\n' * 2)
    with running("chat", "--brain", "scripted:steps.toml", **FAKES) as orbi:
        orbi.until("notice")
        run("memory", "add", "The gate code is 4417.")
        orbi.type("Well?")
        assert "4417" in orbi.until("turn")
        run("memory", "forget", "gate code", "--yes")
        orbi.type("And now?")
        output = orbi.until("turn")
    assert ('"cleared"' in output, "4417" in output) == (True, False)
    assert "And now?" in log.read_text()
