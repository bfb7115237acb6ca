"""`orbi persona`."""

from orbi.cli.printing import harmless
from orbi.cli.session import Session
from orbi.personas.loader import new_persona, persona_files


async def list_personas(session: Session) -> None:
    for name, path in sorted(persona_files(session.settings.home / "personas").items()):
        print(harmless(f"{name:<12}{path}"))


async def start_persona(session: Session, name: str, like: str | None) -> None:
    path = new_persona(name, like, session.settings.home / "personas")
    print(f"Edit {path}, then run: orbi --persona {path.stem}")
