"""Lets in only the console's own page, so that no other can drive or overhear the robot."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from orbi.console.address import Address

MOST_BODY_BYTES = 100_000
COOKIE_SECONDS = 400 * 86_400
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, address: Address) -> None:
        self._app = app
        self._address = address
        self._cookie = f"__Host-orbi-{address.port}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        instead = self._instead(HTTPConnection(scope))
        if instead and scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await (instead or self._app)(scope, receive, protected)

    def _instead(self, request: HTTPConnection) -> Response | None:
        """Return what a request gets in place of what it asked for, if it is not let through."""
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        name = host[1:].partition("]")[0] if host[:1] == "[" else host.partition(":")[0]
        if name not in self._address.names:
            return PlainTextResponse("That is not this console's name.", 400)
        # A browser names the origin of every WebSocket, and of every request that changes things.
        named = origin is not None or request.scope["type"] == "websocket"
        foreign = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if (named and origin != f"{self._address.scheme}://{host}") or (
            foreign and request.scope["path"].startswith("/api")
        ):
            return PlainTextResponse("Only the console's own page may ask that.", 403)
        length = request.headers.get("content-length", "0")
        if "transfer-encoding" in request.headers or int(length) > MOST_BODY_BYTES:
            return PlainTextResponse(f"Give a length, of up to {MOST_BODY_BYTES:,} bytes.", 413)
        return self._without_token(request) if self._address.token else None

    def _without_token(self, request: HTTPConnection) -> Response | None:
        token = self._address.token or ""

        def matches(given: str | None) -> bool:
            return secrets.compare_digest((given or "").encode(), token.encode())

        if matches(request.query_params.get("token")):
            onward = RedirectResponse("/", 303)  # which takes it out of the address bar
            onward.set_cookie(self._cookie, token, COOKIE_SECONDS, secure=True, httponly=True)
            return onward
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if matches(request.cookies.get(self._cookie)) or matches(bearer):
            return None
        return PlainTextResponse("Open the link, with its token, that Orbi printed at start.", 401)
