"""The memory, for a robot or for a command."""

from collections.abc import Callable
from datetime import datetime

from orbi.app.wiring import local_time, model_store
from orbi.config import Settings
from orbi.memory.meaning import MiniLM
from orbi.memory.store import MemoryStore
from orbi.models import catalogue


def open_memory(
    settings: Settings,
    report: Callable[[str], None],
    now: Callable[[], datetime] = local_time,
) -> MemoryStore:
    """The model for meaning is loaded when it is first needed, and has to be there by then."""
    folder = model_store(settings).path(catalogue.MEANING)
    meaning = MiniLM(folder, settings.threads) if settings.recall == "meaning" else None
    return MemoryStore(settings.home / "memory.jsonl", now, report, meaning)
