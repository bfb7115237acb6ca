"""The WebSocket that carries events and the robot's movements out, and commands in."""

import asyncio
import itertools
from collections import deque
from contextlib import suppress
from typing import Literal

from fastapi import WebSocket, WebSocketDisconnect
from pydantic import BaseModel, ValidationError

from orbi.console.controls import Controls, Json, Switch
from orbi.console.transcript import KEPT_EVENTS, Transcript
from orbi.contracts.errors import OrbiError
from orbi.contracts.events import Event, Events, Failed
from orbi.contracts.tasks import cancel

MOST_UNSENT_EVENTS = 2 * KEPT_EVENTS
FRAME_SECONDS = 0.04
STATUS_EVERY_FRAMES = 5


class _Command(BaseModel):
    do: Literal["say", "interrupt", "switch", "play", "watch"]
    text: str = ""
    name: Switch = "muted"
    on: bool = True


class LivePage:
    def __init__(self, socket: WebSocket, controls: Controls, transcript: Transcript) -> None:
        self._socket = socket
        self._controls = controls
        self._unsent = deque(transcript.events, maxlen=MOST_UNSENT_EVENTS)
        self._more = asyncio.Event()
        self._watching = False
        self._sent: dict[str, Json | None] = {}

    async def serve(self, events: Events) -> None:
        with events.subscribed(self._queue):
            await self._socket.accept()
            sending = asyncio.create_task(self._send())
            try:
                while (message := await self._socket.receive())["type"] == "websocket.receive":
                    await self._obey(message.get("text") or "")
            finally:
                await cancel(sending)

    def _queue(self, event: Event) -> None:
        self._unsent.append(event)
        self._more.set()

    async def _send(self) -> None:
        with suppress(WebSocketDisconnect):
            await self._socket.send_json({"event": "hello"})
            for frame in itertools.count():
                if self._more.is_set() or not self._watching or frame % STATUS_EVERY_FRAMES == 0:
                    await self._send_if_changed("status", self._controls.status())
                self._more.clear()
                while self._unsent:
                    await self._socket.send_json(self._unsent.popleft().as_json())
                if self._watching:
                    await self._send_if_changed("scene", self._controls.scene())
                with suppress(TimeoutError):
                    async with asyncio.timeout(FRAME_SECONDS if self._watching else 1):
                        await self._more.wait()

    async def _send_if_changed(self, kind: str, fields: Json | None) -> None:
        if fields and fields != self._sent.get(kind):
            self._sent[kind] = fields
            await self._socket.send_json({"event": kind, **fields})

    async def _obey(self, text: str) -> None:
        try:
            command = _Command.model_validate_json(text)
            match command.do:
                case "say":
                    await self._controls.say(command.text)
                case "interrupt":
                    await self._controls.interrupt()
                case "switch":
                    await self._controls.switch(command.name, command.on)
                case "play":
                    self._controls.play(command.text)
                case "watch":
                    self._watching = command.on
        except ValidationError:
            self._queue(Failed('A command is JSON, such as {"do": "say", "text": "Hello"}.'))
        except OrbiError as error:
            self._queue(Failed(str(error)))
        self._more.set()
