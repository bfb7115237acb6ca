"""`remember` and `recall`."""

from typing import Annotated

from pydantic import Field

from orbi.contracts.memory import Memory
from orbi.contracts.tools import Tool, ToolResult

MOST_RECALLED = 3


def remember_tool(memory: Memory) -> Tool:
    async def remember(fact: Annotated[str, Field(min_length=1)]) -> ToolResult:
        """Save a lasting fact that the user tells you."""
        memory.add(fact, "semantic")
        return ToolResult("Saved.")

    return Tool.of(remember)


def recall_tool(memory: Memory) -> Tool:
    async def recall(topic: str) -> ToolResult:
        """Look up what the user has told you before."""
        records = sorted(memory.search(topic, MOST_RECALLED), key=lambda r: r.time)
        return ToolResult(" ".join(record.as_told() for record in records) or "Nothing found.")

    return Tool.of(recall)
