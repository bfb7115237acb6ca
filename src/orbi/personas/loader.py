"""Finds a persona by name or path and reads it, or starts a new one."""

import re
from pathlib import Path

from pydantic import ValidationError

from orbi.contracts.errors import OrbiError, first_problem
from orbi.contracts.files import nearest, read_text, read_toml, user_path
from orbi.contracts.persona import Persona

SHIPPED = Path(__file__).parent


def persona_files(own_folder: Path) -> dict[str, Path]:
    """A user's own persona takes the place of a shipped one of the same name."""
    return {path.stem: path for folder in (SHIPPED, own_folder) for path in folder.glob("*.toml")}


def _find(name_or_file: str, own_folder: Path) -> Path:
    named = persona_files(own_folder)
    path = named.get(name_or_file) or named.get(name_or_file.lower()) or user_path(name_or_file)
    if not path.is_file():
        raise OrbiError(
            f"There is no persona {name_or_file!r}: "
            f"choose from {', '.join(sorted(named))}, or give the path of a TOML file."
        )
    return path


def load_persona(name_or_file: str, own_folder: Path) -> Persona:
    path = _find(name_or_file, own_folder)
    try:
        return Persona.model_validate(read_toml(path))
    except ValidationError as error:
        field, reason = first_problem(error)
        key = field.rpartition(".")[2]
        fix = f"A persona's keys are {', '.join(Persona.model_fields)}."
        if key != field and key in Persona.model_fields and "extra" in reason:
            fix = f"Move {key} above the first [heading]."
        elif "extra" in reason and (meant := nearest(key, _keys())):
            fix = f"Did you mean {meant}?"
        raise OrbiError(f"{path}: {field}: {reason}. {fix}") from None


def _keys() -> list[str]:
    schema = Persona.model_json_schema()
    return [key for table in (schema, *schema["$defs"].values()) for key in table["properties"]]


def new_persona(name: str, like: str | None, own_folder: Path) -> Path:
    """Write a file to start from: a commented template, or a copy of another persona."""
    if not re.fullmatch(r"\w[\w -]{0,39}", name):
        raise OrbiError(f"{name!r} cannot name a persona: use up to 40 letters, digits and spaces.")
    path = own_folder / f"{'-'.join(name.lower().split())}.toml"
    if path.exists():
        raise OrbiError(f"{path} is there already: edit it, or choose another name.")
    old_name = load_persona(like, own_folder).name if like else "NAME"
    text = read_text(_find(like, own_folder) if like else SHIPPED / "template.txt")
    own_folder.parent.mkdir(0o700, parents=True, exist_ok=True)
    own_folder.mkdir(exist_ok=True)
    renamed = re.sub(rf"\b{re.escape(old_name)}\b", name[:1].upper() + name[1:], text)
    path.write_text(renamed, encoding="utf-8")
    return path
