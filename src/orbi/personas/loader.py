"""Finds a persona by name or path, and reads it."""

from pathlib import Path

from pydantic import ValidationError

from orbi.contracts.errors import OrbiError, first_problem
from orbi.contracts.files import read_toml, user_path
from orbi.contracts.persona import Persona

SHIPPED = Path(__file__).parent


def load_persona(name_or_file: str, own_folder: Path) -> Persona:
    """A user's own persona takes the place of a shipped one of the same name."""
    named = {path.stem: path for folder in (SHIPPED, own_folder) for path in folder.glob("*.toml")}
    path = named.get(name_or_file) or user_path(name_or_file)
    if not path.is_file():
        raise OrbiError(
            f"There is no persona {name_or_file!r}: "
            f"choose from {', '.join(sorted(named))}, or give the path of a TOML file."
        )
    try:
        return Persona.model_validate(read_toml(path))
    except ValidationError as error:
        field, reason = first_problem(error)
        raise OrbiError(
            f"{path}: {field}: {reason}. A persona's keys are {', '.join(Persona.model_fields)}."
        ) from None
