"""The baseline for `orbi eval`: the stock model, offered JSON schemas and making JSON calls.

Tools and calls are in the tags that SmolLM2 was trained on. No grammar holds a call.
"""

import argparse
import asyncio
import json
import re
import uuid
from collections.abc import AsyncGenerator
from contextlib import AsyncExitStack, aclosing, suppress
from dataclasses import replace
from pathlib import Path

from common import BRAIN, SETTINGS

from orbi.app.evaluating import evaluate
from orbi.brains.client import Json
from orbi.brains.dialect import converse
from orbi.brains.embedded import Q8_0
from orbi.brains.engine import Engine
from orbi.brains.native import NativeDialect
from orbi.cli.evaluate import Selection, case_progress
from orbi.contracts.brain import Brain, Chore, Message, Note, Outcome, Prompt, Reply, UserWords
from orbi.contracts.cues import Repertoire
from orbi.contracts.tools import ToolCall, ToolResult

CONTEXT_TOKENS = 4096
MOST_REPLY_TOKENS = 100
TOOLS = """

You have access to the following tools:
<tools>{tools}</tools>

When the user asks for things that tools do, write only the calls, in this format:
<tool_call>[{{"name": "tool_name", "arguments": {{"argument": "value"}}}}]</tool_call>
When no tool is needed, or you have a tool's result, answer in one or two short sentences."""


def _example(user: str, name: str, arguments: Json, result: str, reply: str) -> list[Message]:
    call = ToolCall(name, name, arguments)
    return [UserWords(user), Reply("", (call,)), Outcome(call, ToolResult(result)), Reply(reply)]


# None shows silence: after one that does, it is silent whatever is said.
EXAMPLES = (
    *_example("Turn left.", "move", {"direction": "left", "amount": 90}, "Turned.", "Done."),
    *_example("Is Lima warm today?", "web_search", {"query": "Lima weather"}, "Hot.", "It's hot."),
    *(UserWords("Why do cats purr?"), Reply("They purr because they feel safe.")),
    *_example("What's this?", "see", {"question": "What is this?"}, "A cup.", "It's a cup."),
    *(UserWords("I had a long day."), Reply("Poor you! What happened?")),
)
WORDS_ONLY = r"root ::= [^<{\x5b\n]+"


class JsonDialect(NativeDialect):
    """The model's chat template has no place for tools, so they go into the messages' text.

    Two things help it. The date is in the system message, since beside the user's words it draws
    calls of `remind`. And a turn has one round of calls, or it repeats them.
    """

    def request(self, prompt: Prompt) -> Json:
        dates = [m for m in prompt.messages if isinstance(m, Note) and m.lasting]
        shown = (*EXAMPLES, *(m for m in prompt.messages if m not in dates))
        body = super().request(replace(prompt, messages=shown, repertoire=Repertoire()))
        system, *rest = body["messages"]
        system["content"] += "".join(f"\n{date.text}" for date in dates)
        system["content"] += TOOLS.format(tools=json.dumps(body["tools"]))
        body = {"messages": [system, *map(_as_text, rest)], "max_tokens": MOST_REPLY_TOKENS}
        has_called = isinstance(shown[-1], Outcome)
        return body | {"temperature": 0} | ({"grammar": WORDS_ONLY} if has_called else {})

    def reader(self, prompt: Prompt) -> "_Reader":
        return _Reader()


def _as_text(message: Json) -> Json:
    if message["role"] == "tool":
        return {"role": "user", "content": f"Result: {message['content']}"}
    functions = [call["function"] for call in message.get("tool_calls", ())]
    calls = [{"name": f["name"], "arguments": json.loads(f["arguments"])} for f in functions]
    called = f"<tool_call>{json.dumps(calls)}</tool_call>" * bool(calls)
    return {"role": message["role"], "content": (message["content"] or "") + called}


class _Reader:
    """It is lenient: a call counts with or without its tags and its list."""

    _CALL = re.compile(r'\{\s*"name"')

    def __init__(self) -> None:
        self._text = ""

    def read(self, choice: Json) -> str:
        self._text += (choice.get("delta") or {}).get("content") or ""
        if not choice.get("finish_reason"):
            return ""
        return re.split(r'<tool_call>|```|\[?\s*\{\s*"name"', self._text)[0]

    def calls(self) -> list[ToolCall]:
        calls, end = [], 0
        while start := self._CALL.search(self._text, end):
            name, arguments, end = "malformed", {}, start.end()
            with suppress(ValueError, TypeError):
                call, end = json.JSONDecoder().raw_decode(self._text, start.start())
                name, arguments = str(call["name"]), dict(call.get("arguments") or {})
            calls.append(ToolCall(f"call_{uuid.uuid4().hex[:12]}", name, arguments))
        return calls


class StockWithJsonTools(Brain):
    sees = False
    history_bytes = 2_400

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    async def reply(self, prompt: Prompt) -> AsyncGenerator[str | ToolCall, None]:
        async with (
            self._engine.use() as client,
            aclosing(converse(client, JsonDialect(), prompt, {})) as pieces,
        ):
            async for piece in pieces:
                yield piece

    async def complete(self, chore: Chore) -> str:
        raise NotImplementedError("An evaluation has no chores.")


async def measure(args: argparse.Namespace) -> None:
    settings = SETTINGS.model_copy(update={"persona": args.persona})
    selection = Selection(args.paths, args.split, args.bfcl, None, args.only, args.limit)
    options = {"model": str(BRAIN), "projector": "", "threads": settings.threads}
    options |= {"n_ctx": CONTEXT_TOKENS, "cache_type_k": Q8_0}
    log = settings.cache / "logs" / "json_tools.log"
    async with AsyncExitStack() as stack:
        stack.push_async_callback((engine := Engine(options, log)).close)
        with case_progress() as progress:
            brain = StockWithJsonTools(engine)
            report = await evaluate(settings, selection.cases(settings.home), progress, brain)
    print(report.table())
    if args.out:
        report.write(args.out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--persona", default="orbi")
    parser.add_argument("--split")
    parser.add_argument("--bfcl", type=Path)
    parser.add_argument("--only", action="append", default=[])
    parser.add_argument("--limit", type=int)
    parser.add_argument("--out", type=Path)
    asyncio.run(measure(parser.parse_args()))


if __name__ == "__main__":
    main()
