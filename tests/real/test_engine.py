import jsonschema
import pytest

from orbi.brains.compact import CompactDialect
from orbi.brains.dialect import converse
from orbi.brains.engine import Engine
from orbi.contracts.brain import Prompt, UserWords
from orbi.contracts.persona import Persona
from orbi.contracts.tools import ToolSpec
from orbi.models import catalogue

pytestmark = pytest.mark.models
FIELDS = {
    "mode": {"enum": ["warm", 'a "b"', 3]},
    "level": {"type": "integer", "minimum": 1, "maximum": 5},
    "share": {"type": "number", "minimum": 0, "maximum": 1},
    "on": {"type": "boolean"},
    "steps": {"type": "array", "items": {"type": "integer", "minimum": 0}},
    "at": {"type": "object", "properties": {"x": {"type": "number"}}, "required": ["x"]},
    "name": {"type": ["string", "null"]},
}
SCHEMA = {"type": "object", "properties": FIELDS, "required": list(FIELDS)[:6]}


async def test_the_grammar_gets_a_valid_call_even_from_a_model_sampling_wildly(store, tmp_path):
    model = str(store.path(catalogue.EYES) / "model.gguf")
    engine = Engine(
        {"model": model, "projector": "", "threads": 2, "n_ctx": 1024}, tmp_path / "log"
    )
    tool = ToolSpec("lamp", "Set the lamp.", SCHEMA)
    prompt = Prompt(Persona(name="T", prompt="Be brief."), (tool,), (UserWords("Lamp!"),))
    wild = {"temperature": 2, "max_tokens": 600, "logit_bias": [[" lamp", 50]]}
    try:
        async with engine.use() as client:
            for seed in range(8):
                [call] = [
                    p
                    async for p in converse(client, CompactDialect(), prompt, wild | {"seed": seed})
                ]
                jsonschema.validate(call.arguments, SCHEMA)
    finally:
        await engine.close()
