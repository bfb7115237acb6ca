"""The commands and their flags. Each imports what it needs, so that `--help` is quick."""

import io
import sys
from pathlib import Path
from typing import Annotated

import typer

from orbi.cli import flags
from orbi.cli.flags import Bodies, Brain, Device, Json, OnFloor, Persona, Port
from orbi.cli.memory_commands import memory
from orbi.cli.tool_commands import tools

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
models = typer.Typer(rich_markup_mode=None)
app.add_typer(models, name="models")
app.add_typer(memory, name="memory")
app.add_typer(tools, name="tools")
personas = typer.Typer(rich_markup_mode=None)
app.add_typer(personas, name="persona")
devices = typer.Typer(rich_markup_mode=None)
app.add_typer(devices, name="devices")
firmware = typer.Typer(rich_markup_mode=None, help="Put Orbi's firmware on an ESP32 board.")
app.add_typer(firmware, name="firmware")


@app.callback(invoke_without_command=True)
def listen(
    context: typer.Context,
    persona: Persona = None,
    body: Bodies = None,
    brain: Brain = None,
    on_floor: OnFloor = None,
    json: Json = False,
    microphone: Device = None,
    speaker: Device = None,
    host: Annotated[str | None, typer.Option(help="The console's address (127.0.0.1).")] = None,
    port: Annotated[int | None, typer.Option(help="The console's port (8042).")] = None,
) -> None:
    """Give a robot a mind. With no command: listen and talk, with the console in a browser."""
    if context.invoked_subcommand is None:
        from orbi.cli.listen import listen

        flags.session(context).run(listen)


@app.command()
def chat(
    context: typer.Context,
    persona: Persona = None,
    body: Bodies = None,
    brain: Brain = None,
    on_floor: OnFloor = None,
    json: Json = False,
) -> None:
    """Take typed turns from standard input, one a line."""
    from orbi.cli.chat import chat

    flags.session(context).run(chat)


@app.command()
def talk(
    context: typer.Context,
    audio: Annotated[list[Path], typer.Argument(help="Files to play, one turn after another.")],
    out: Annotated[Path | None, typer.Option(help="Write the replies to this audio file.")] = None,
    persona: Persona = None,
    body: Bodies = None,
    brain: Brain = None,
    on_floor: OnFloor = None,
    json: Json = False,
) -> None:
    """Play audio files to Orbi in real time, as if into its microphone."""
    from orbi.cli.talk import talk

    session = flags.session(context)
    session.run(lambda session: talk(session, audio, out))


@app.command()
def doctor(
    context: typer.Context,
    body: Bodies = None,
    brain: Brain = None,
    json: Json = False,
    microphone: Device = None,
    speaker: Device = None,
) -> None:
    """Check every part, time a turn, and say how to mend whatever fails."""
    from orbi.cli.doctor import doctor

    flags.session(context).run(doctor)


@app.command()
def tell(context: typer.Context, text: list[str]) -> None:
    """Tell a running Orbi of something that happened. It decides what to do about it."""
    from orbi.cli.tell import tell

    flags.session(context).run(lambda session: tell(session, " ".join(text)))


@app.command("eval")
def evaluate(
    context: typer.Context,
    paths: Annotated[
        list[Path] | None, typer.Argument(help="Scenario files or folders, to run alone.")
    ] = None,
    persona: Persona = None,
    brain: Brain = None,
    adapter: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help="auto, shipped, none, or a file.")
    ] = None,
    split: Annotated[
        str | None, typer.Option(metavar="test|tuning", help="The shipped cases to run.")
    ] = None,
    bfcl: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Berkeley Function Calling questions.")
    ] = None,
    bfcl_answers: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Their answers, if not beside them.")
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="KIND", help="Run only this kind. Repeatable.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Run a sample, the same each time.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write every case and figure as JSON.")
    ] = None,
) -> None:
    """Score a brain and a persona on scenarios, in a made-up world."""
    from orbi.cli.evaluate import Selection, score

    selection = Selection(paths or (), split, bfcl, bfcl_answers, only or (), limit)
    session = flags.session(context)
    session.flags["adapter"] = adapter
    session.run(lambda session: score(session, selection, out))


@app.command()
def train(
    context: typer.Context,
    persona: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help="Train for this persona alone.")
    ] = None,
    data: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Turns in that persona's manner.")
    ] = None,
    base: Annotated[
        str, typer.Option(metavar="NAME", help="smollm2-1.7b, smollm2-135m or qwen2.5-7b.")
    ] = "smollm2-1.7b",
    steps: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Conversations to learn from.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="For the checkpoint and the results.")
    ] = None,
    brain: Annotated[
        str | None, typer.Option(metavar="embedded:FILE", help="qwen2.5-7b's GGUF, for the gate.")
    ] = None,
    gate: Annotated[bool, typer.Option(help="Score it, and use it if it passes.")] = True,
) -> None:
    """Train an adapter for the embedded brain, and use it if it beats the stock model."""
    from orbi.app.training import Order
    from orbi.cli.train import train

    session = flags.session(context)
    order = Order(base, "persona" in session.flags, data, steps, out, gate)
    session.run(lambda session: train(session, order))


@devices.callback(invoke_without_command=True)
def devices_alone(context: typer.Context) -> None:
    """List serial ports, microphones and speakers, or accept a port."""
    if context.invoked_subcommand is None:
        from orbi.cli.devices import list_devices

        flags.session(context).run(list_devices)


@devices.command()
def accept(context: typer.Context, path: Port) -> None:
    """Let Orbi use the device on this port, whenever it is plugged in."""
    from orbi.cli.devices import accept_device

    flags.session(context).run(lambda session: accept_device(session, path, True))


@devices.command()
def forget(context: typer.Context, path: Port) -> None:
    """Take that back."""
    from orbi.cli.devices import accept_device

    flags.session(context).run(lambda session: accept_device(session, path, False))


@app.command()
def calibrate(
    context: typer.Context, path: Annotated[str | None, typer.Argument(metavar="[PORT]")] = None
) -> None:
    """Prove that a rover stops, and measure how it moves."""
    from orbi.cli.boards import calibrate

    flags.session(context).run(lambda session: calibrate(session, path))


@firmware.command()
def install(
    context: typer.Context,
    path: Port,
    program: Annotated[
        str, typer.Argument(help="rover, guarded_rover, lamp, or your own file.")
    ] = "rover",
    micropython: Annotated[
        str | None,
        typer.Option(metavar="FILE|URL", help="Write this MicroPython, even if the board has one."),
    ] = None,
) -> None:
    """Back up a board, then install MicroPython, Orbi's library and a program."""
    from orbi.cli.boards import install_firmware

    session = flags.session(context)
    session.run(lambda session: install_firmware(session, path, program, micropython))


@models.callback(invoke_without_command=True)
def models_alone(context: typer.Context) -> None:
    """List, fetch and remove the models."""
    if context.invoked_subcommand is None:
        list_(context)


@models.command("list")
def list_(context: typer.Context) -> None:
    """Show each model, its size and whether it is here."""
    from orbi.cli.models import list_models

    flags.session(context).run(list_models)


@models.command()
def fetch(
    context: typer.Context, names: Annotated[list[str] | None, typer.Argument()] = None
) -> None:
    """Download the named models, or all of the default ones."""
    from orbi.cli.models import fetch_models

    flags.session(context).run(lambda session: fetch_models(session, names or []))


@models.command()
def remove(context: typer.Context, names: list[str]) -> None:
    """Delete the named models. They are fetched again when needed."""
    from orbi.cli.models import remove_models

    flags.session(context).run(lambda session: remove_models(session, names))


@personas.callback(invoke_without_command=True)
def personas_alone(context: typer.Context) -> None:
    """List the personas, or start your own."""
    if context.invoked_subcommand is None:
        from orbi.cli.personas import list_personas

        flags.session(context).run(list_personas)


@personas.command()
def new(
    context: typer.Context,
    name: str,
    like: Annotated[str | None, typer.Option(metavar="NAME", help="Copy this persona.")] = None,
) -> None:
    """Write a persona file for you to edit."""
    from orbi.cli.personas import start_persona

    flags.session(context).run(lambda session: start_persona(session, name, like))


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        sys.exit(app(prog_name="orbi", standalone_mode=False))
    except typer.TyperException as error:
        print(f"orbi: {error.format_message()} See `orbi --help`.", file=sys.stderr)
        sys.exit(2)
