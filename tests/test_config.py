import os
from pathlib import Path

import pytest
from dotenv import dotenv_values

from orbi.config import Settings, load_settings
from orbi.contracts.errors import OrbiError

ROOT = Path(__file__).parent.parent


@pytest.fixture
def home():
    path = Path(os.environ["ORBI_HOME"])
    path.mkdir()
    return path


def test_each_source_overrides_the_one_before(home, monkeypatch):
    (home / "orbi.toml").write_text("port = 1")
    assert load_settings().port == 1
    (home / ".env").write_text("ORBI_PORT=2")
    assert load_settings().port == 2
    Path(".env").write_text("ORBI_PORT=3")
    assert load_settings().port == 3
    monkeypatch.setenv("ORBI_PORT", "4")
    assert load_settings().port == 4
    assert load_settings(port=0).port == 0


def test_files_saved_on_windows_read_as_clean_ones(home):
    (home / "orbi.toml").write_bytes(b'\xef\xbb\xbfpersona = "plain"\r\nbody = "sim"\r\n')
    env = b'\xef\xbb\xbfexport LLM_MODEL_ID = "big" \r\nOTHER=1\r\nLLM_BASE_URL=\r\n'
    Path(".env").write_bytes(env)
    settings = load_settings()
    assert (settings.persona, settings.body, settings.llm_model_id) == ("plain", ("sim",), "big")


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("orbi.toml", b'persna = "plain"', "persna in .*orbi.toml .* did you mean persona"),
        ("orbi.toml", b"persona = plain", "not valid TOML.*line 1"),
        ("orbi.toml", "port = 1".encode("utf-16"), "save it again as UTF-8"),
        (".env", b"ORBI_PORT=eighty", r"ORBI_PORT in .*\.env is wrong: .*integer"),
        (".env", b"ORBI_BRIAN=scripted", "did you mean ORBI_BRAIN"),
        (".env", b"LLM_BASE_URL=localhost:1234", "LLM_BASE_URL .* 'http' or 'https'"),
        (".env", b"\nORBI_PORT 80\n", r"Line 2 of .*\.env"),
    ],
)
def test_a_mistake_is_named_with_its_place(home, file, content, message):
    (home / file).write_bytes(content)
    with pytest.raises(OrbiError, match=message):
        load_settings()


def test_the_example_file_changes_nothing_and_the_docs_name_every_setting():
    before = load_settings()
    example = (ROOT / ".env.example").read_text()
    Path(".env").write_text(example)
    assert load_settings() == before
    Path(".env").write_text(example.replace("\n#ORBI", "\nORBI").replace("\n#LLM", "\nLLM"))
    assert len(dotenv_values(".env")) > 5
    assert load_settings().llm_base_url
    docs = (ROOT / "docs/settings.md").read_text()
    assert [name for name in Settings.model_fields if f"`{name}`" not in docs] == []
