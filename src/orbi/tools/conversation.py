"""`end_conversation`."""

from collections.abc import Callable

from orbi.contracts.tools import Tool, ToolResult


def end_conversation_tool(on_end: Callable[[], None]) -> Tool:
    async def end_conversation() -> ToolResult:
        """End the conversation, when the user says goodbye."""
        on_end()
        return ToolResult("Ended.")

    return Tool.of(end_conversation, ends_turn=True)
