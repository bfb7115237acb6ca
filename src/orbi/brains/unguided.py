"""The compact dialect on a server that takes no grammar: the reply is checked, not held."""

import json
from dataclasses import replace

from orbi.brains.client import Json
from orbi.brains.compact import CompactDialect, callable_now, silences
from orbi.brains.dialect import Reader
from orbi.contracts.brain import Chore, Prompt
from orbi.contracts.tools import ToolCall

_ONLY_LLAMA_CPP = ("grammar", "logit_bias")


class Garbled(Exception):
    """The reply had no words, no call that may run, and no choice to stay quiet."""


class UnguidedDialect:
    """With `must_speak`, the reply is begun for the model with a quotation mark."""

    path = CompactDialect.path
    history_bytes = CompactDialect.history_bytes

    def __init__(self, trained: bool = False, must_speak: bool = False) -> None:
        self._compact = CompactDialect(trained)
        self._opening = ' "' * must_speak

    def request(self, prompt: Prompt) -> Json:
        body = _plain(self._compact.request(prompt))
        return body | {"prompt": body["prompt"] + self._opening}

    def chore_request(self, chore: Chore) -> Json:
        return _plain(self._compact.chore_request(chore))

    def reader(self, prompt: Prompt) -> "_Reader":
        reader = self._compact.reader(replace(prompt, present=tuple(callable_now(prompt))))
        return _Reader(reader, self._opening, silences(prompt))


def _plain(body: Json) -> Json:
    return {name: value for name, value in body.items() if name not in _ONLY_LLAMA_CPP}


class _Reader:
    def __init__(self, reader: Reader, opening: str, silences: list[str]) -> None:
        self._reader, self._silences = reader, silences
        self._text = opening
        self._words = reader.read({"text": opening})

    def read(self, choice: Json) -> str:
        self._text += choice.get("text") or ""
        words = self._reader.read(choice)
        self._words += words
        return words

    def calls(self) -> list[ToolCall]:
        calls = [call for call in self._reader.calls() if self._is_all_of_it(call)]
        if not (calls or self._words.strip() or self._text.strip() in self._silences):
            raise Garbled
        return calls

    def _is_all_of_it(self, call: ToolCall) -> bool:
        """Arguments that are too many would be left off. The registry checks those that fit."""
        after_words = self._text.split('"', 2)[2] if self._words else self._text
        written = after_words.strip().removeprefix(call.name)[1:-1]
        return len(json.loads(f"[{written}]")) == len(call.arguments)
