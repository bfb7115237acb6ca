"""The body's tools, as the mind calls them."""

from functools import partial
from typing import Any

from orbi.contracts.brain import Eyes
from orbi.contracts.stage import Stage
from orbi.contracts.tools import Tool, ToolCall, ToolResult


def body_tools(stage: Stage, eyes: Eyes | None) -> list[Tool]:
    """With eyes, a picture comes back as their answer to the call's question."""

    async def call(name: str, /, **arguments: Any) -> ToolResult:
        result = await stage.call(ToolCall("", name, arguments))
        if not (eyes and result.pictures):
            return result
        question = arguments.get("question", "").strip() or "What is in the picture?"
        return ToolResult(" ".join([await eyes.answer(p, question) for p in result.pictures]))

    return [Tool(spec, partial(call, spec.name)) for spec in stage.tools]
