"""Every tool passes through here, for the same validation and time-out."""

import asyncio
import logging
from collections.abc import Iterable

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from orbi.contracts.errors import OrbiError
from orbi.contracts.tools import Tool, ToolCall, ToolResult, ToolSpec

TIMEOUT_SECONDS = 60
_log = logging.getLogger(__name__)


class Registry:
    def __init__(self, tools: Iterable[Tool]) -> None:
        self._tools = {tool.spec.name: tool for tool in tools}

    @property
    def specs(self) -> tuple[ToolSpec, ...]:
        return tuple(tool.spec for tool in self._tools.values())

    async def call(self, call: ToolCall) -> ToolResult:
        tool = self._tools.get(call.name)
        if tool is None:
            return ToolResult(f"Error: no such tool. The tools are: {', '.join(self._tools)}.")
        problems = Draft202012Validator(tool.spec.parameters).iter_errors(call.arguments)
        if problem := best_match(problems):
            return ToolResult(f"Error: wrong arguments: {problem.message}.")
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                return await tool.call(**call.arguments)
        except TimeoutError:
            return ToolResult(f"Error: stopped after {TIMEOUT_SECONDS} seconds.")
        except OrbiError as error:
            return ToolResult(f"Error: {error}")
        except Exception as error:
            _log.exception("The tool %s failed", call.name)
            return ToolResult(f"Error: {error!r}")
