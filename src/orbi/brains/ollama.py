"""Ollama through its own API, which alone can size the context and keep the model loaded."""

import json
from collections.abc import AsyncGenerator
from dataclasses import replace
from datetime import date

import httpx

from orbi.brains.client import Client, Json
from orbi.brains.native import NativeDialect
from orbi.brains.providers import Setup
from orbi.brains.server import ServerBrain
from orbi.brains.unguided import UnguidedDialect

_OPTIONS = {
    "max_tokens": "num_predict",
    "temperature": "temperature",
    "stop": "stop",
    "num_ctx": "num_ctx",
}
_DROPPED_BY_OLLAMA = ("minimum", "maximum", "default")
_TRAINED = "{{/* trained on Orbi's compact dialect */}}{{ .Prompt }}"


def modelfile(base: str, adapter: str) -> str:
    """For `ollama create`. Its template is how the model is known again."""
    return f'FROM {base}\nADAPTER {adapter}\nTEMPLATE "{_TRAINED}"\n'


class _Client(Client):
    async def stream(self, path: str, body: Json) -> AsyncGenerator[Json, None]:
        """Take and give OpenAI's shapes."""
        path = "api/chat" if "messages" in body else "api/generate"
        async with self.request("POST", path, json=_request(body)) as response:
            async for line in response.aiter_lines():
                try:
                    chunk = json.loads(line.strip() or "{}")
                    if chunk.get("error"):
                        raise self.refusal(500, line)
                except (ValueError, AttributeError):
                    raise self.unreachable("the reply was garbled") from None
                yield _choice(chunk)
                if chunk.get("done"):
                    return
        raise self.unreachable("the reply broke off")


class OllamaBrain(ServerBrain):
    client_type = _Client

    def __init__(self, setup: Setup, today: date, context_tokens: int) -> None:
        url = httpx.URL(setup.url)
        root = url.copy_with(path=url.path.rstrip("/").removesuffix("/v1"))
        super().__init__(replace(setup, url=str(root)), today)
        self._context_tokens = context_tokens

    @property
    def _extras(self) -> Json:
        return {"model": self._model, "num_ctx": self._context_tokens}

    async def _ask_abilities(self) -> None:
        model = await self._client.ask("api/show", {"model": self._model})
        if not isinstance(model, dict):
            raise self._client.refusal(404, "the answer was not Ollama's")
        abilities = model.get("capabilities") or ()
        self._trained = model.get("template") == _TRAINED
        native = "tools" in abilities and not self._trained
        self._dialect = NativeDialect(self.name) if native else UnguidedDialect(self._trained)
        self._has_vision = self._setup.sees and "vision" in abilities
        self._relayed = self._relayed or bool(model.get("remote_host"))


def _request(body: Json) -> Json:
    """Left to itself it would think first, drop old messages unasked, and unload when idle."""
    options = {theirs: body[ours] for ours, theirs in _OPTIONS.items() if ours in body}
    request = {"model": body["model"], "options": options}
    request |= {"think": False, "truncate": False, "keep_alive": -1}
    if "prompt" in body:
        return request | {"prompt": body["prompt"], "raw": True}
    tools = [] if body.get("tool_choice") == "none" else body.get("tools", [])
    return request | {"messages": _messages(body["messages"]), "tools": list(map(_tool, tools))}


def _messages(messages: list[Json]) -> list[Json]:
    out, names = [], {}
    for message in messages:
        content = message["content"] or ""
        turned: Json = {"role": message["role"], "content": content}
        if isinstance(content, list):
            text, *pictures = content
            turned["content"] = text["text"]
            turned["images"] = [p["image_url"]["url"].partition(",")[2] for p in pictures]
        for call in message.get("tool_calls", ()):
            function = call["function"] | {"arguments": json.loads(call["function"]["arguments"])}
            names[call["id"]] = function["name"]
            turned.setdefault("tool_calls", []).append({"function": function})
        if message["role"] == "tool":
            turned["tool_name"] = names[message["tool_call_id"]]
        out.append(turned)
    return out


def _tool(tool: Json) -> Json:
    schema = tool["function"]["parameters"]
    properties = {name: _described(one) for name, one in schema.get("properties", {}).items()}
    return tool | {
        "function": tool["function"] | {"parameters": schema | {"properties": properties}}
    }


def _described(schema: Json | bool) -> Json:
    schema = schema if isinstance(schema, dict) else {}
    limits = [f"{key}: {json.dumps(schema[key])}." for key in _DROPPED_BY_OLLAMA if key in schema]
    return schema | {"description": " ".join([schema.get("description", ""), *limits]).strip()}


def _choice(chunk: Json) -> Json:
    message = chunk.get("message") or {}
    calls = [
        {"function": {"name": f["name"], "arguments": json.dumps(f.get("arguments") or {})}}
        for f in (call["function"] for call in message.get("tool_calls") or ())
    ]
    delta = {"content": message.get("content"), "reasoning": message.get("thinking")}
    return {
        "text": chunk.get("response"),
        "delta": delta | {"tool_calls": calls},
        "finish_reason": chunk.get("done_reason"),
    }
