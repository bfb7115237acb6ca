"""Fetches from the public internet only, within a size and a time."""

import asyncio
import ipaddress
import socket
from collections.abc import Awaitable, Callable

import httpx

from orbi.contracts.errors import OrbiError

MOST_BYTES = 10_000_000
MOST_SECONDS = 15
MOST_REDIRECTS = 5
Resolve = Callable[[str], Awaitable[list[str]]]


async def _resolve(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [str(address[0]) for *_, address in found]


def _is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    ip = getattr(ip, "ipv4_mapped", None) or ip
    return ip.is_global and not (ip.is_multicast or ip.is_reserved)


async def fetch_public(
    address: str, resolve: Resolve = _resolve, transport: httpx.AsyncBaseTransport | None = None
) -> bytes:
    """Each hop connects to the very address that was checked, so a name cannot change between."""
    try:
        async with (
            asyncio.timeout(MOST_SECONDS),
            httpx.AsyncClient(transport=transport, trust_env=False, timeout=None) as client,
        ):
            url = httpx.URL(address)
            for _ in range(MOST_REDIRECTS + 1):
                host = url.raw_host.decode()
                places = await resolve(host) if url.scheme in ("http", "https") else []
                if not places or not all(map(_is_public, places)):
                    raise OrbiError("That address is not on the public web, so it is not fetched.")
                async with client.stream(
                    "GET",
                    url.copy_with(host=places[0]),
                    # Uncompressed, so that the limit on size holds.
                    headers={"Host": url.netloc.decode(), "Accept-Encoding": "identity"},
                    extensions={"sni_hostname": host},
                ) as response:
                    if not response.has_redirect_location:
                        return await _body(response)
                    url = url.join(response.headers["Location"])
    except (httpx.HTTPError, httpx.InvalidURL, OSError, UnicodeError) as error:
        raise OrbiError(f"That address gave no answer ({type(error).__name__}).") from None
    raise OrbiError("That address redirects too many times.")


async def _body(response: httpx.Response) -> bytes:
    if not response.is_success:
        raise OrbiError(f"That address answered HTTP {response.status_code}.")
    body = bytearray()
    async for piece in response.aiter_raw():
        body += piece
        if len(body) > MOST_BYTES:
            raise OrbiError(f"That file is over {MOST_BYTES // 10**6} MB.")
    return bytes(body)
