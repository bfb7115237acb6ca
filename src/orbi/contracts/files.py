"""Reading the files that people write."""

import difflib
import os
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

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


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """Return the choice that a misspelt word probably meant."""
    return next(iter(difflib.get_close_matches(word.lower(), list(choices), 1, 0.75)), None)
