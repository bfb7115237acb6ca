"""What the `adapter` setting says: which one, if any, the embedded brain wears."""

from pathlib import Path

from orbi.app.brain_names import named_chain
from orbi.config import Settings
from orbi.contracts.errors import OrbiError
from orbi.contracts.files import user_path
from orbi.models import catalogue
from orbi.personas.loader import load_persona

SHIPPED = Path(catalogue.__file__).with_name("adapter") / f"{catalogue.BRAIN.name}.gguf"


def promoted(settings: Settings) -> Path:
    """Where `orbi train` puts an adapter for this persona that has passed the gate."""
    name = Path(settings.persona).name.lower().removesuffix(".toml")
    return settings.home / "adapters" / f"{name}.gguf"


def chosen_adapter(settings: Settings, own_model: Path | None) -> Path | None:
    """A file is for the chain's first embedded model.

    The shipped one knows only English, and has not passed the gate for a naive persona.
    """
    choice = settings.adapter.strip().lower()
    first = next((named for named in named_chain(settings) if named.kind == "embedded"), None)
    if choice == "none":
        return None
    if choice == "auto" or (first and first.model_file() != own_model):
        naive = load_persona(settings.persona, settings.home / "personas").naive
        usual = (promoted(settings), *[SHIPPED] * (settings.language == "en" and not naive))
        return next((path for path in usual if path.is_file() and not own_model), None)
    path = SHIPPED if choice == "shipped" else user_path(settings.adapter)
    if not path.is_file():
        raise OrbiError(f"There is no adapter {path}: choose auto, shipped, none or a GGUF file.")
    with path.open("rb") as file:
        if file.read(4) != b"GGUF":
            raise OrbiError(f"{path} is not a GGUF file: `orbi train` writes adapter.gguf.")
    return path


def adapter_label(path: Path) -> str:
    return "Orbi's adapter" if path == SHIPPED else f"the adapter {path.name}"
