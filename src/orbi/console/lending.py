"""The WebSockets through which a page lends its microphone and speaker, or its webcam."""

import asyncio
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Query, WebSocket, WebSocketDisconnect

from orbi.console.controls import Lending
from orbi.contracts.errors import OrbiError

STALL_SECONDS = 2
PICTURE_SECONDS = 5
LONGEST_BLOCK_SECONDS = 0.25


def lending_routes(browser: Lending) -> APIRouter:
    routes = APIRouter()

    @routes.websocket("/sound")
    async def sound(socket: WebSocket, rate: Annotated[int, Query(ge=8000, le=192_000)]) -> None:
        """Each block of 16-bit samples is answered with one to play, so the page keeps the time."""
        await socket.accept()
        with browser.sound_lent(rate) as exchange, suppress(WebSocketDisconnect):
            with suppress(TimeoutError):
                while True:
                    async with asyncio.timeout(STALL_SECONDS):
                        if (message := await socket.receive())["type"] != "websocket.receive":
                            return
                        pcm = message.get("bytes") or b""
                        if not 0 < len(pcm) <= 2 * rate * LONGEST_BLOCK_SECONDS or len(pcm) % 2:
                            break
                        if (reply := exchange(pcm)) is None:
                            break
                        await socket.send_bytes(reply)
            await socket.close()

    @routes.websocket("/webcam")
    async def webcam(socket: WebSocket) -> None:
        """The page sends a picture when it is asked for one."""
        wanted: list[asyncio.Future[bytes]] = []

        async def take() -> bytes:
            picture: asyncio.Future[bytes] = asyncio.get_running_loop().create_future()
            wanted.append(picture)
            try:
                async with asyncio.timeout(PICTURE_SECONDS):
                    await socket.send_text("picture")
                    return await picture
            except (TimeoutError, WebSocketDisconnect):
                raise OrbiError("The browser's webcam gave no picture.") from None
            finally:
                wanted.remove(picture)

        with browser.camera_lent(take):
            await socket.accept()
            while (message := await socket.receive())["type"] == "websocket.receive":
                for picture in wanted:
                    if not picture.done():
                        picture.set_result(message.get("bytes") or b"")

    return routes
