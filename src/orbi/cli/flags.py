"""The flags that several commands take."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from orbi.cli.session import Session

Persona = Annotated[
    str | None, typer.Option(metavar="NAME|FILE", help="orbi, rocky, jibo, plain, or your own.")
]
Bodies = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="host, sim or sim:PICTURE. Repeatable.")
]
Brain = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="auto, embedded[:FILE.gguf], server or scripted[:FILE]."),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
Device = Annotated[
    str | None, typer.Option(metavar="NAME", help="Part of a name in `orbi devices`.")
]


def session(context: typer.Context, **flags: Any) -> "Session":
    """A flag counts whether it stands before the command or after it."""
    from orbi.cli.session import Session

    before = context.find_root().params
    given = (*before.items(), *flags.items(), ("json", before["json"] or flags.get("json")))
    return Session(**{name: value for name, value in given if value not in (None, (), [])})
