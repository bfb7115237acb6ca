"""The fact table's requests. They run in threads, since a large memory takes a while."""

import asyncio
from typing import Annotated, Literal

from fastapi import APIRouter, Body, Response

from orbi.console.controls import Controls, Json
from orbi.contracts.memory import Entry, Vault

MOST_ROWS = 100
_SHOWN: dict[str, tuple[Vault, ...]] = {
    "facts": ("semantic", "procedural", "self"),
    "conversations": ("episodic",),
}
Identity = Annotated[str, Body(embed=True, alias="id")]


def fact_routes(controls: Controls) -> APIRouter:
    routes = APIRouter(prefix="/memory")

    @routes.get("")
    def find(query: str = "", show: Literal["facts", "conversations"] = "facts") -> list[Json]:
        return [e.as_json() for e in controls.archive.find(query, _SHOWN[show], MOST_ROWS)]

    @routes.post("/confirm")
    def confirm(identity: Identity) -> None:
        controls.archive.confirm(identity)

    @routes.post("/correct")
    def correct(identity: Identity, text: Annotated[str, Body()]) -> None:
        controls.archive.correct(identity, text)

    @routes.post("/going-with")
    def going_with(identity: Identity) -> list[Json]:
        return [Entry(record).as_json() for record in controls.archive.going_with([identity])]

    @routes.post("/forget")
    async def forget(identity: Identity) -> None:
        archive = controls.archive
        await asyncio.to_thread(lambda: archive.erase(archive.going_with([identity])))
        controls.heed_forgetting()

    @routes.get("/export")
    def export() -> Response:
        text = "".join(f"{line}\n" for line in controls.archive.export())
        headers = {"Content-Disposition": 'attachment; filename="orbi-memory.jsonl"'}
        return Response(text, media_type="application/jsonl", headers=headers)

    return routes
