"""Reads one streamed line of the compact dialect."""

import json
import re
import uuid

from orbi.brains.client import Json
from orbi.brains.head_words import in_angles
from orbi.contracts.tools import ToolCall, ToolSpec, parameter_names


class CompactReader:
    _LINE = re.compile(r' *(?:"(?P<words>[^"]*)(?P<closed>")? *)?(?P<rest>.*)', re.DOTALL)

    def __init__(self, tools: tuple[ToolSpec, ...]) -> None:
        self._tools = {tool.name: tool for tool in tools}
        self._text = ""
        self._given = 0
        self._rest = ""

    def read(self, choice: Json) -> str:
        self._text += choice.get("text") or ""
        line = self._LINE.match(self._text)
        assert line, "the pattern matches any text"
        self._rest = line["rest"]
        words = (line["words"] or "") + ("\n" if line["closed"] else "")
        fresh, self._given = words[self._given :], len(words)
        return fresh

    def calls(self) -> list[ToolCall]:
        call = re.fullmatch(r"([\w-]+)\((.*)\)\s*", self._rest)
        if not (call and call[1] in self._tools):
            return []
        try:
            values = json.loads(f"[{call[2]}]")
        except ValueError:
            return []
        tool = self._tools[call[1]]
        given = zip(parameter_names(tool.parameters), values, strict=False)
        required = tool.parameters.get("required", ())
        arguments = {name: value for name, value in given if value is not None or name in required}
        return [in_angles(ToolCall(f"call_{uuid.uuid4().hex[:12]}", call[1], arguments))]
