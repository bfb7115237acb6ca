"""Shows a trained model `look_at_angle` with a word for its direction.

It does not learn which side a minus sign means, and so turned the wrong way half of the time.
"""

from dataclasses import replace

from orbi.contracts.brain import Message, Prompt, Reply
from orbi.contracts.tools import ToolCall, ToolSpec

HEAD = "look_at_angle"
_SIGNS = {"left": (1, 0), "right": (-1, 0), "up": (0, 1), "down": (0, -1), "ahead": (0, 0)}
_PARAMETERS = {
    "properties": {"way": {"enum": list(_SIGNS)}, "degrees": {"type": "number", "minimum": 0}},
    "required": ["way", "degrees"],
}


def in_words(prompt: Prompt) -> Prompt:
    return replace(
        prompt,
        tools=tuple(map(_spec, prompt.tools)),
        present=prompt.present and tuple(map(_spec, prompt.present)),
        messages=tuple(map(_message, prompt.messages)),
    )


def in_angles(call: ToolCall) -> ToolCall:
    """Anything else is left for the registry to accept or refuse."""
    way, degrees = str(call.arguments.get("way")), call.arguments.get("degrees")
    if not (call.name == HEAD and way in _SIGNS and isinstance(degrees, int | float)):
        return call
    yaw, pitch = (sign * abs(degrees) for sign in _SIGNS[way])
    return replace(call, arguments={"yaw": yaw, "pitch": pitch})


def _spec(tool: ToolSpec) -> ToolSpec:
    if tool.name != HEAD or tool.source or "yaw" not in tool.parameters["properties"]:
        return tool
    description = "Point your head, in degrees from straight ahead."
    return replace(tool, description=description, parameters=_PARAMETERS)


def _message(message: Message) -> Message:
    if not isinstance(message, Reply):
        return message
    return replace(message, calls=tuple(map(_call, message.calls)))


def _call(call: ToolCall) -> ToolCall:
    """Another brain may have turned it both ways at once: the greater is told."""
    yaw, pitch = call.arguments.get("yaw"), call.arguments.get("pitch")
    if not (call.name == HEAD and isinstance(yaw, int | float) and isinstance(pitch, int | float)):
        return call
    reach = {way: across * yaw + up * pitch for way, (across, up) in _SIGNS.items()}
    way = max(reversed(reach), key=reach.__getitem__)
    return replace(call, arguments={"way": way, "degrees": reach[way]})
