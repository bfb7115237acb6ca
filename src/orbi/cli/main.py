"""The commands and their flags. Each imports what it needs, so that `--help` is quick."""

import io
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from orbi.cli.session import Session

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
models = typer.Typer(rich_markup_mode=None)
app.add_typer(models, name="models")

Persona = Annotated[str | None, typer.Option(metavar="NAME|FILE", help="orbi, plain, or your own.")]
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


def _session(context: typer.Context, **flags: Any) -> "Session":
    """A flag counts whether it stands before the command or after it."""
    from orbi.cli.session import Session

    before = context.find_root().params
    given = (*before.items(), *flags.items(), ("json", before["json"] or flags.get("json")))
    return Session(**{name: value for name, value in given if value not in (None, (), [])})


@app.callback(invoke_without_command=True)
def listen(
    context: typer.Context,
    persona: Persona = None,
    body: Bodies = None,
    brain: Brain = None,
    json: Json = False,
    microphone: Device = None,
    speaker: Device = None,
    port: Annotated[int | None, typer.Option(help="The console's port (8042).")] = None,
) -> None:
    """Give a robot a mind. With no command: listen and talk, with the console in a browser."""
    if context.invoked_subcommand is None:
        from orbi.cli.listen import listen

        _session(context).run(listen)


@app.command()
def chat(
    context: typer.Context,
    persona: Persona = None,
    body: Bodies = None,
    brain: Brain = None,
    json: Json = False,
) -> None:
    """Take typed turns from standard input, one a line."""
    from orbi.cli.chat import chat

    _session(context, persona=persona, body=body, brain=brain, json=json).run(chat)


@app.command()
def talk(
    context: typer.Context,
    audio: Annotated[list[Path], typer.Argument(help="Files to play, one turn after another.")],
    out: Annotated[Path | None, typer.Option(help="Write the replies to this audio file.")] = None,
    persona: Persona = None,
    body: Bodies = None,
    brain: Brain = None,
    json: Json = False,
) -> None:
    """Play audio files to Orbi in real time, as if into its microphone."""
    from orbi.cli.talk import talk

    session = _session(context, persona=persona, body=body, brain=brain, json=json)
    session.run(lambda session: talk(session, audio, out))


@app.command()
def devices(context: typer.Context) -> None:
    """List microphones and speakers."""
    from orbi.cli.devices import list_devices

    _session(context).run(list_devices)


@models.callback(invoke_without_command=True)
def models_alone(context: typer.Context) -> None:
    """List, fetch and remove the models."""
    if context.invoked_subcommand is None:
        list_(context)


@models.command("list")
def list_(context: typer.Context) -> None:
    """Show each model, its size and whether it is here."""
    from orbi.cli.models import list_models

    _session(context).run(list_models)


@models.command()
def fetch(
    context: typer.Context, names: Annotated[list[str] | None, typer.Argument()] = None
) -> None:
    """Download the named models, or all of the default ones."""
    from orbi.cli.models import fetch_models

    _session(context).run(lambda session: fetch_models(session, names or []))


@models.command()
def remove(context: typer.Context, names: list[str]) -> None:
    """Delete the named models. They are fetched again when needed."""
    from orbi.cli.models import remove_models

    _session(context).run(lambda session: remove_models(session, names))


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        sys.exit(app(prog_name="orbi", standalone_mode=False))
    except typer.TyperException as error:
        print(f"orbi: {error.format_message()} See `orbi --help`.", file=sys.stderr)
        sys.exit(2)
