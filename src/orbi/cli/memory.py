"""`orbi memory`."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from rich.prompt import Confirm

from orbi.app.memory import open_memory
from orbi.app.wiring import model_store
from orbi.cli.printing import harmless
from orbi.cli.progress import fetch_with_bars, progress_bar
from orbi.cli.session import Session
from orbi.contracts.errors import OrbiError
from orbi.contracts.files import replace_privately
from orbi.contracts.memory import Entry, Vault
from orbi.memory import consent
from orbi.memory.importing import import_file
from orbi.memory.store import MemoryStore
from orbi.models import catalogue


def _tell(message: str) -> None:
    print(harmless(message), file=sys.stderr, flush=True)


@contextmanager
def _store(session: Session, searches: bool = False) -> Iterator[MemoryStore]:
    with closing(open_memory(session.settings, _tell)) as store:
        if searches and session.settings.recall == "meaning":
            fetch_with_bars(model_store(session.settings), [catalogue.MEANING])
            while store.embed():
                pass
        yield store


def _show(entries: Iterable[Entry]) -> None:
    for entry in entries:
        record = entry.record
        sure = f"{entry.confidence:.0%}" if entry.confidence else None
        remark = ", ".join(
            filter(None, (record.manner, sure, entry.superseded_by and "superseded"))
        )
        text = f"{record.speaker}: {record.text}" if record.speaker else record.text
        text += f" ({remark})" if remark else ""
        print(harmless(f"{record.id}  {record.time:%Y-%m-%d %H:%M}  {record.vault:<10}  {text}"))


async def list_memory(session: Session, vault: Vault | None) -> None:
    with _store(session) as store:
        entries = (entry for entry in store.live() if vault in (None, entry.record.vault))
        if session.printer.as_json:
            sys.stdout.writelines(json.dumps(entry.as_json()) + "\n" for entry in entries)
        else:
            _show(entries)


async def search(session: Session, query: str | None, count: int) -> None:
    typed = open(sys.stdin.fileno(), encoding="utf-8-sig", errors="replace", closefd=False)  # noqa: SIM115, ASYNC230
    with _store(session, searches=True) as store:
        for line in typed if query is None else [query]:
            if asked := line.strip().encode(errors="replace").decode():
                hits = [hit.entry for hit in store.search(asked, count)]
                if session.printer.as_json:
                    print(json.dumps({"query": asked, "hits": [hit.as_json() for hit in hits]}))
                else:
                    _show(hits)
                sys.stdout.flush()


async def add(session: Session, text: str, vault: Vault) -> None:
    with _store(session, searches=True) as store:
        keep = store.add if vault == "episodic" else store.learn
        record = keep(text, vault, confidence=None if vault == "episodic" else 1)
        print(record.as_line() if session.printer.as_json else record.id)


async def forget(session: Session, what: list[str], agreed: bool) -> None:
    with _store(session) as store:
        going = store.going_with(what)
        by_id = {record.id for record in going} >= set(what)
    with _store(session, searches=not by_id) as store:
        going = going if by_id else consent.matching(store, " ".join(what))
        if not going:
            raise OrbiError(
                f"No memory has the id or is about {' '.join(what)!r}: nothing was erased."
            )
        _show(map(Entry, going))
        # An id is exact, unless more than that record has to go.
        if not (agreed or (by_id and len(going) == len(set(what)))):
            if not sys.stdin.isatty():
                raise OrbiError("Nothing was erased: add --yes to erase these.")
            if not Confirm.ask(f"Erase these {len(going)}?", default=False):
                return
        store.erase(going)
        _tell(f"Erased {len(going)}.")


async def export(session: Session, path: Path | None) -> None:
    with _store(session) as store:
        lines = (line.encode() + b"\n" for line in store.export())
        if path is None:
            sys.stdout.buffer.writelines(lines)
        elif path.exists():
            raise OrbiError(f"{path} is there already: give another name, or remove it.")
        else:
            replace_privately(path, lines)


async def import_(session: Session, path: Path) -> None:
    with _store(session, searches=True) as store, progress_bar("import") as progress:
        added, known = import_file(store, path, progress)
    _tell(f"Imported {added:,}; {known:,} were there already.")
