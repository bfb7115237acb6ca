"""Runs a tool in a Monty worker of its own, which has no files, network or environment."""

import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any

from orbi.contracts.errors import OrbiError
from orbi.contracts.tools import Schema, ToolCall, ToolSpec, parameter_names, whole_numbers
from orbi.workshop.source import MOST_CHARACTERS, Source

if TYPE_CHECKING:
    from pydantic_monty import AsyncFunctionSnapshot, ExternalResult, MontyError

MOST_SECONDS = 2
"""Of computing. Time spent in other tools, or asleep, counts only towards the registry's limit."""
MOST_MEGABYTES = 64
MOST_CALLS = 100
MOST_DEPTH = 200
MOST_SLEEP_SECONDS = 50
MOST_ERROR_CHARACTERS = 300
_LIMITS = {
    "TimeoutError": f"It ran for too long: a tool may compute for {MOST_SECONDS} seconds, "
    f"and sleep for {MOST_SLEEP_SECONDS}.",
    "MemoryError": f"It needed more than {MOST_MEGABYTES} MB of memory.",
    "RecursionError": f"It called itself more than {MOST_DEPTH} deep.",
    "PermissionError": "It tried to use a file, and a tool has no files.",
}
Call = Callable[[ToolCall], Awaitable[str]]


class Fault(OrbiError):
    """The code's own. `kind` says what went wrong in words that hold none of its data."""

    def __init__(self, kind: str, message: str = "") -> None:
        super().__init__((message or kind)[:MOST_ERROR_CHARACTERS])
        self.kind = kind


def by_name(parameters: Schema, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
    """Name a Python call's arguments."""
    names = parameter_names(parameters)
    if len(args) > len(names):
        raise Fault("Too many arguments.", f"Too many arguments: it takes ({', '.join(names)}).")
    return dict(zip(names, args, strict=False)) | dict(kwargs)


async def run(
    source: Source,
    arguments: Mapping[str, Any],
    tools: Mapping[str, ToolSpec],
    call: Call,
    frozen_at: datetime | None = None,
) -> Any:
    """Return what the function does. With `frozen_at`, clock and chance are fixed, and no sleep."""
    import pydantic_monty as monty

    limits: monty.ResourceLimits = {
        "max_feed_duration_secs": MOST_SECONDS,
        "max_memory": MOST_MEGABYTES * 1_000_000,
        "max_recursion_depth": MOST_DEPTH,
        "max_total_sleep_secs": MOST_SLEEP_SECONDS,
    }
    offset = datetime.now().astimezone().utcoffset()
    policy: monty.OSPolicy = (
        {"datetime": frozen_at, "sleep": "zero", "random_start": {"seed": 0}}
        if frozen_at
        else {
            "timezone": {"offset_seconds": int(offset.total_seconds()) if offset else 0},
            "sleep_system_max": MOST_SLEEP_SECONDS,
        }
    )
    try:
        async with (
            monty.AsyncMonty(max_processes=1) as pool,
            pool.checkout(limits=limits, os_policy=policy) as worker,
        ):
            # Whatever stands outside the function runs first, with no tools to call.
            await worker.feed_run(
                f"{source.runnable}\nNone",
                inputs={"__name__": source.name},
                print_callback=_unheard,
            )
            step = await worker.feed_start(
                f"{source.name}(**_arguments)",
                inputs={"_arguments": whole_numbers(source.parameters, arguments)},
                print_callback=_unheard,
            )
            calls = 0
            while not isinstance(step, monty.MontyComplete):
                if isinstance(step, monty.AsyncFunctionSnapshot) and _is_for(tools, step):
                    if (calls := calls + 1) > MOST_CALLS:
                        raise Fault(f"It made more than {MOST_CALLS} calls to other tools.")
                    step = await step.resume(await _answer(tools, step, call))
                else:
                    step = await step.resume_auto()
            return step.output
    except monty.MontyError as error:
        raise _fault(error) from None


def _unheard(_stream: str, _text: str) -> None:
    """What a tool prints must not get into `--json`."""


def _is_for(tools: Mapping[str, ToolSpec], step: "AsyncFunctionSnapshot") -> bool:
    return not step.is_os_function and step.function_name in tools


async def _answer(
    tools: Mapping[str, ToolSpec], step: "AsyncFunctionSnapshot", call: Call
) -> "ExternalResult":
    spec = tools[step.function_name]
    text = await call(
        ToolCall("", spec.name, _plain(by_name(spec.parameters, step.args, step.kwargs)))
    )
    if text.startswith("Error: "):
        return {"exception": RuntimeError(f"{spec.name}: {text.removeprefix('Error: ')}")}
    return {"return_value": text}


def _plain(arguments: dict[str, Any]) -> dict[str, Any]:
    """Other tools get only what a model could have sent them."""
    try:
        text = json.dumps(arguments, allow_nan=False)
    except (TypeError, ValueError, RecursionError):
        raise Fault("It gave another tool an argument that is not plain data.") from None
    if len(text) > MOST_CHARACTERS:
        raise Fault(f"It gave another tool more than {MOST_CHARACTERS:,} characters.")
    return dict(json.loads(text))


def _fault(error: "MontyError") -> Fault:
    kind = type(error.exception()).__name__
    if kind in _LIMITS:
        return Fault(_LIMITS[kind])
    frames = error.traceback() if hasattr(error, "traceback") else []
    where = f" on line {frames[-1].line}" if frames else ""
    return Fault(f"{kind}{where}.", f"{kind}{where}: {error.exception()}")
