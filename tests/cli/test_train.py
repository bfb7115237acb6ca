import pytest
from programs import run

TURN = "[groups.chat]\nturns = ['''{}''']\n"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (TURN.format("User: Hi. -> “Ahoy.”"), "turn 1 of the group chat: the reply"),
        (TURN.format('Hi. -> "Ahoy."'), "does not open with 'User: '"),
        (TURN.format("User: Hi."), "it has no reply"),
        (TURN.format('User: {greeting}. -> "Ahoy."'), "no slot 'greeting'"),
        (TURN.format('User: Hi. -> "Ahoy."') + 'needs = ["mvoe"]', "did you mean 'move'"),
        ("slots.done = ['{oops}']", "no slot 'oops'"),
        ("[groups.chat]\nturn = []\n", "groups.chat.turns"),
        ("", "has no groups and no slots"),
    ],
)
def test_wrong_data_is_refused_before_anything_is_fetched(tmp_path, data, cause):
    (tmp_path / "voice.toml").write_text(data, encoding="utf-8")
    done = run("train", "--persona", "plain", "--data", "voice.toml")
    assert done.returncode == 1
    assert "voice.toml" in done.stderr
    assert cause in done.stderr
    assert not (tmp_path / "cache" / "models").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["train", "--base", "gpt"], "choose from smollm2-1.7b"),
        (["train", "--data", "voice.toml"], "name it with --persona"),
        (["train", "--out", "old"], "holds a run with other data"),
        (["train", "--out", "."], "holds other files"),
        (["train", "--base", "qwen2.5-7b"], "--brain embedded:FILE"),
        (["eval", "--adapter", "absent.gguf"], "There is no adapter"),
        (["eval", "--adapter", "old/checkpoint.pt"], "is not a GGUF file"),
    ],
)
def test_a_wrong_order_is_refused_and_an_earlier_run_is_kept(tmp_path, arguments, cause):
    (tmp_path / "old").mkdir()
    (tmp_path / "old" / "run.json").write_text("{}")
    (checkpoint := tmp_path / "old" / "checkpoint.pt").write_text("hours of work")
    done = run(*arguments)
    assert (done.returncode, checkpoint.read_text()) == (1, "hours of work")
    assert cause in done.stderr
