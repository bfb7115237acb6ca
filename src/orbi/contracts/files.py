"""Reading the files that people write, and writing those that are theirs alone."""

import difflib
import os
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any

from orbi.contracts.errors import OrbiError


def user_path(written: str | Path) -> Path:
    """Unlike `Path.expanduser`, this leaves a tilde that names nobody as it is."""
    return Path(os.path.expanduser(written)).absolute()  # noqa: PTH111


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise OrbiError(f"{path} is not UTF-8 text: save it again as UTF-8.") from None
    except OSError as error:
        raise OrbiError(f"Could not read {path} ({error.strerror}): check the path.") from None


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise OrbiError(
            f"{path} is not valid TOML: {error}. Correct that line; text goes in straight "
            "quotes, and a Windows path in single ones."
        ) from None


def open_private(path: Path, mode: str) -> IO[bytes]:
    """Open a file in a binary mode. If that creates it, only its owner can read it."""
    return open(path, mode, opener=lambda name, flags: os.open(name, flags, 0o600))


def replace_privately(path: Path, pieces: Iterable[bytes]) -> None:
    """Whenever this is killed, the path holds either what it did or all of the new content."""
    path = path.resolve()  # a link stays a link
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    fresh = path.with_name(f".{path.name}.new")
    try:
        with open_private(fresh, "wb") as file:
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())
        fresh.replace(path)
    finally:
        fresh.unlink(missing_ok=True)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """Return the choice that a misspelt word probably meant."""
    return next(iter(difflib.get_close_matches(word.lower(), list(choices), 1, 0.75)), None)
