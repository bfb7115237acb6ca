"""The console's page, and the WebSocket that carries events out and typed words in."""

import asyncio
import mimetypes
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal, Protocol

from fastapi import FastAPI, Request, Response, WebSocket, WebSocketDisconnect
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, ValidationError
from starlette.middleware.trustedhost import TrustedHostMiddleware

from orbi.console.transcript import KEPT_EVENTS, Transcript
from orbi.contracts.errors import OrbiError
from orbi.contracts.events import Event, Events, Failed, State, StateChanged
from orbi.contracts.tasks import cancel

MOST_UNSENT_EVENTS = 2 * KEPT_EVENTS
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class Controls(Protocol):
    state: State

    async def say(self, text: str) -> None: ...

    async def interrupt(self) -> None: ...


class _Command(BaseModel):
    do: Literal["say", "interrupt"]
    text: str = ""


def console_app(name: str, controls: Controls, events: Events, transcript: Transcript) -> FastAPI:
    """Host and Origin are checked, so that no other web page can drive or overhear the robot."""
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry can say otherwise
    app = FastAPI(openapi_url=None)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])

    @app.middleware("http")
    async def protect(
        request: Request, answer: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        response = await answer(request)
        response.headers.update(_HEADERS)
        return response

    @app.websocket("/api/live")
    async def live(socket: WebSocket) -> None:
        if socket.headers.get("origin") != f"http://{socket.headers['host']}":
            await socket.close(1008)
            return
        await socket.accept()
        await socket.send_json({"event": "hello", "name": name})
        backlog = [*transcript.events, StateChanged(controls.state)]
        unsent = deque(backlog, maxlen=MOST_UNSENT_EVENTS)
        more = asyncio.Event()

        def queue(event: Event) -> None:
            unsent.append(event)
            more.set()

        async def send() -> None:
            with suppress(WebSocketDisconnect):
                while True:
                    while unsent:
                        await socket.send_json(unsent.popleft().as_json())
                    more.clear()
                    await more.wait()

        sending = asyncio.create_task(send())
        try:
            with events.subscribed(queue):
                while (message := await socket.receive())["type"] == "websocket.receive":
                    if problem := await _obey(controls, message.get("text") or ""):
                        queue(Failed(problem))
        finally:
            await cancel(sending)

    app.mount("/", StaticFiles(directory=Path(__file__).with_name("page"), html=True))
    return app


async def _obey(controls: Controls, text: str) -> str | None:
    """Carry out a page's command, or return why not."""
    try:
        command = _Command.model_validate_json(text)
        await (controls.say(command.text) if command.do == "say" else controls.interrupt())
    except ValidationError:
        return 'A command is JSON, such as {"do": "say", "text": "Hello"}.'
    except OrbiError as error:
        return str(error)
    return None
