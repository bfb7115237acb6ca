"""Serves the console on the mind's own loop."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from fastapi import FastAPI

from orbi.console.address import Address

MOST_MESSAGE_BYTES = 1_000_000


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # the command that runs the robot handles them


@asynccontextmanager
async def serving(app: FastAPI, address: Address) -> AsyncIterator[None]:
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        lifespan="off",
        ws_max_size=MOST_MESSAGE_BYTES,
        ws_per_message_deflate=False,
        ssl_certfile=address.certificate,
        timeout_graceful_shutdown=1,
    )
    config.load()
    server = _Server(config)
    task = asyncio.create_task(server.serve([address.listener]))
    try:
        yield
    finally:
        server.should_exit = True
        await task
