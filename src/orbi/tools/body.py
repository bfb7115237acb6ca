"""The body's tools, as the mind calls them."""

import base64
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from orbi.contracts.brain import Eyes
from orbi.contracts.stage import Stage
from orbi.contracts.tools import Tool, ToolCall, ToolResult


def body_tools(
    stage: Stage, eyes: Eyes | None, fetch_jpeg: Callable[[str], Awaitable[bytes]]
) -> list[Tool]:
    """With eyes, a picture comes back as their answer to the call's question."""

    async def call(name: str, /, **arguments: Any) -> ToolResult:
        result = await stage.call(ToolCall("", name, arguments))
        if not (eyes and result.pictures):
            return result
        question = arguments.get("question", "").strip() or "What is in the picture?"
        return ToolResult(" ".join([await eyes.answer(p, question) for p in result.pictures]))

    async def show_image(url: str) -> ToolResult:
        """Show a picture on your screen, from an address that the user gave."""
        return await call("show_image", jpeg=base64.b64encode(await fetch_jpeg(url)).decode())

    return [
        Tool.of(show_image) if spec.name == "show_image" else Tool(spec, partial(call, spec.name))
        for spec in stage.tools
    ]
