import pytest

from orbi.brains.compact import CompactDialect
from orbi.contracts.brain import Outcome, Prompt, Reply, UserWords
from orbi.contracts.persona import Persona
from orbi.contracts.tools import ToolResult, ToolSpec

ANGLES = {"properties": {"yaw": {"type": "number"}, "pitch": {"type": "number"}}}
HEAD = (ToolSpec("look_at_angle", "Left and up are positive.", ANGLES),)
PIP = Persona(name="Pip", prompt="You are Pip.")


@pytest.mark.parametrize(
    ("written", "yaw", "pitch"),
    [
        ('"left", 60', 60, 0),
        ('"right", 45', -45, 0),
        ('"up", 10', 0, 10),
        ('"down", 25', 0, -25),
        ('"ahead", 0', 0, 0),
    ],
)
def test_a_trained_model_names_a_direction_and_reads_it_back_as_it_wrote_it(written, yaw, pitch):
    dialect, asked = CompactDialect(trained=True), UserWords("Look.")
    reader = dialect.reader(Prompt(PIP, HEAD, (asked,), present=HEAD))
    reader.read({"text": f" look_at_angle({written})"})
    [call] = reader.calls()
    assert call.arguments == {"yaw": yaw, "pitch": pitch}
    history = asked, Reply("", (call,)), Outcome(call, ToolResult("Done."))
    request = dialect.request(Prompt(PIP, HEAD, history, present=HEAD))
    assert f"User: Look. -> look_at_angle({written})\n" in request["prompt"]
    assert "ahead" in request["grammar"]
