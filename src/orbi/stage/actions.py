"""The body's tools, derived from its capabilities, with the limits that hold whoever asks."""

from typing import Annotated, Literal

from pydantic import Field

from orbi.contracts.body import Body, Camera, Wheels
from orbi.contracts.tools import Tool, ToolResult
from orbi.stage.head import HeadPose, clamp

MAX_DRIVE_CENTIMETRES = 100
MAX_TURN_DEGREES = 360


def body_tools(body: Body, head: HeadPose | None) -> list[Tool]:
    tools = []
    if body.camera:
        tools.append(_see(body.camera))
    if body.wheels:
        tools.append(_move(body.wheels))
    if head:
        tools.append(_look_at_angle(head))
    return tools


def _see(camera: Camera) -> Tool:
    async def see(question: str) -> ToolResult:
        """Look through your camera to answer a question about what is in front of you."""
        return ToolResult("Took a picture.", (await camera.picture(),))

    return Tool.of(see)


def _move(wheels: Wheels) -> Tool:
    async def move(
        direction: Literal["forward", "backward", "left", "right"],
        amount: Annotated[float, Field(ge=0, description="Centimetres, or degrees for a turn.")],
    ) -> ToolResult:
        """Drive in centimetres or turn in degrees, only when asked to."""
        sign = 1 if direction in ("forward", "left") else -1
        if direction in ("forward", "backward"):
            verb, unit, limit, go = "Moved", "cm", MAX_DRIVE_CENTIMETRES, wheels.drive
        else:
            verb, unit, limit, go = "Turned", "degrees", MAX_TURN_DEGREES, wheels.turn
        allowed = clamp(amount, 0, limit)
        done = abs(await go(sign * allowed))
        text = f"{verb} {direction} {done:.0f} {unit}"
        if done < allowed - 0.5:
            return ToolResult(f"{text}, then something was in the way.")
        return ToolResult(f"{text}, the limit for one move." if amount > limit else f"{text}.")

    return Tool.of(move, moves=True)


def _look_at_angle(head: HeadPose) -> Tool:
    async def look_at_angle(yaw: float, pitch: float) -> ToolResult:
        """Point your head, in degrees from straight ahead: left and up are positive."""
        yaw, pitch = head.aim(yaw, pitch)
        return ToolResult(f"Head at yaw {yaw:.0f}, pitch {pitch:.0f}.")

    return Tool.of(look_at_angle, moves=True)
