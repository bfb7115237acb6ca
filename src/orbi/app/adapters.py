"""What the `adapter` setting says: which one, if any, the embedded brain wears."""

from pathlib import Path

from orbi.config import Settings
from orbi.contracts.errors import OrbiError
from orbi.contracts.files import user_path
from orbi.models import catalogue

SHIPPED = Path(catalogue.__file__).with_name("adapter") / f"{catalogue.BRAIN.name}.gguf"


def promoted(settings: Settings) -> Path:
    """Where `orbi train` puts an adapter for this persona that has passed the gate."""
    name = Path(settings.persona).name.lower().removesuffix(".toml")
    return settings.home / "adapters" / f"{name}.gguf"


def chosen_adapter(settings: Settings, own_model: Path | None) -> Path | None:
    choice = settings.adapter.strip().lower()
    if choice == "none":
        return None
    if choice == "auto":
        if own_model:
            return None
        return own if (own := promoted(settings)).is_file() else SHIPPED
    path = user_path(settings.adapter)
    if not path.is_file():
        raise OrbiError(f"There is no adapter {path}: choose auto, none or a GGUF file's path.")
    with path.open("rb") as file:
        if file.read(4) != b"GGUF":
            raise OrbiError(f"{path} is not a GGUF file: `orbi train` writes adapter.gguf.")
    return path


def adapter_label(path: Path) -> str:
    return "Orbi's adapter" if path == SHIPPED else f"the adapter {path.name}"
