"""Keeps the engine's reading of the persona's prefix on disk. No conversation is ever in it."""

import hashlib
import uuid
from contextlib import suppress
from pathlib import Path

from orbi.brains.client import Client
from orbi.contracts.errors import OrbiError

MOST_FILES = 4
"""Each is about 0.2 MB a token."""


class PrefixCache:
    def __init__(self, folder: Path, model_identity: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self._model_identity = model_identity

    async def restore(self, client: Client, prefix: str) -> bool:
        path = self._path(prefix)
        if path.exists():
            with suppress(OrbiError, OSError):
                await client.ask("../slots/0?action=restore", {"filename": path.name})
                path.touch()
                return True
        return False

    async def save(self, client: Client, prefix: str) -> None:
        """Call this straight after the prefix is read. A full disk only costs the next start."""
        part = self.folder / f"{uuid.uuid4().hex}.part"
        with suppress(OrbiError, OSError):
            await client.ask("../slots/0?action=save", {"filename": part.name})
            part.replace(self._path(prefix))
            for old in sorted(self.folder.iterdir(), key=lambda p: p.stat().st_mtime)[:-MOST_FILES]:
                old.unlink()
        part.unlink(missing_ok=True)

    def _path(self, prefix: str) -> Path:
        digest = hashlib.sha256(f"{self._model_identity}\n{prefix}".encode()).hexdigest()
        return self.folder / f"{digest[:24]}.bin"
