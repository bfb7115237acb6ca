"""A device's commands and sensors as tools, and its events as senses."""

import json
from collections import deque
from collections.abc import Callable
from typing import Any

from orbi.bodies.serial.description import Command, Description, plain
from orbi.bodies.serial.link import Json, Link
from orbi.contracts.body import BodyPort
from orbi.contracts.errors import OrbiError
from orbi.contracts.tools import Tool, ToolResult, ToolSpec, whole_numbers

COMMAND_SECONDS = 30
MOST_EVENTS, EVENT_SECONDS = 5, 5


def device_tools(link: Link, device: Description) -> tuple[Tool, ...]:
    commands = (_tool(link, command.name, command) for command in device.commands)
    sensors = (
        _tool(
            link,
            f"read_{sensor.name}",
            Command(name=sensor.name, description=sensor.description, moves=False),
            sensor.unit,
        )
        for sensor in device.sensors
    )
    return (*commands, *sensors)


def _tool(link: Link, name: str, command: Command, unit: str = "") -> Tool:
    async def call(**given: Any) -> ToolResult:
        arguments = whole_numbers(schema, given)
        reply = accepted(
            await link.command(command.name, arguments, COMMAND_SECONDS, command.moves)
        )
        if reason := reply.get("stopped_by"):
            return ToolResult(f"Stopped partway: {worded(reason)}.")
        value = reply.get("value")
        return ToolResult("Done." if value is None else f"{worded(value)} {unit}".strip())

    schema = {
        "type": "object",
        "properties": {parameter.name: parameter.json_schema for parameter in command.parameters},
        "required": [parameter.name for parameter in command.parameters],
        "additionalProperties": False,
    }
    description = command.description + "".join(p.hint for p in command.parameters)
    return Tool(ToolSpec(name, description, schema, command.moves), call)


def accepted(reply: Json) -> Json:
    if reply.get("error") or not reply.get("ok"):
        reason = reply.get("error") or reply.get("stopped_by") or "it gave no reason"
        raise OrbiError(f"the board refused: {worded(reason)}")
    return reply


def worded(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    return plain(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


class Senses:
    """Passes on the events that a device has described, as long as they are few."""

    def __init__(self, port: BodyPort, device: Description, clock: Callable[[], float]) -> None:
        self._port, self._name, self._clock = port, device.name, clock
        self._sentences = {event.name: event.description for event in device.events}
        self._times: deque[float] = deque(maxlen=MOST_EVENTS)
        self._told = False

    def __call__(self, message: Json) -> None:
        if not (sentence := self._sentences.get(message["event"])):
            return
        if len(self._times) < MOST_EVENTS or self._clock() - self._times[0] > EVENT_SECONDS:
            self._times.append(self._clock())
            value = f" ({worded(message['value'])})" if "value" in message else ""
            self._port.sense(f"{self._name}: {sentence}{value}")
        elif not self._told:
            self._told = True
            self._port.report(
                f"{self._name} sends more than {MOST_EVENTS} events in {EVENT_SECONDS} seconds, "
                "so some are dropped."
            )
