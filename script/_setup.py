"""Brings uv and the locked dependencies into a virtual environment, with the standard library."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
UV = "uv==0.14.0"
TORCH = "torch==2.13.0"
EXTRAS = ("firmware", "train", "reachy")
"""In the order of installing. Reachy's is last, because it holds some packages back."""


def program(name: str, environment: Path = ENVIRONMENT) -> str:
    """Return the path of a program inside a virtual environment."""
    return str(environment / (f"Scripts/{name}.exe" if os.name == "nt" else f"bin/{name}"))


def _step(*command: str) -> None:
    # Standard output and input belong to the program that is being set up.
    if subprocess.call(command, cwd=ROOT, stdout=sys.stderr, stdin=subprocess.DEVNULL):
        sys.exit("Set-up failed (see above). It needs the network once; run it again to resume.")


def bring_uv(environment: Path = ENVIRONMENT) -> str:
    """Create the environment if need be, and return the path of uv inside it."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Orbi needs Python 3.11 or later: install it, and run this script with it.")
    uv = program("uv", environment)
    if not (Path(uv).exists() and Path(program("python", environment)).exists()):
        try:
            broken = not Path(program("python", environment)).exists()
            venv.create(environment, clear=broken, symlinks=os.name != "nt", with_pip=True)
        except (subprocess.CalledProcessError, SystemExit):
            sys.exit("This Python lacks venv. On Debian or Ubuntu: sudo apt install python3-venv")
        _step(program("python", environment), "-m", "pip", "install", "--quiet", UV)
    return uv


def set_up(
    lock_name: str, environment: Path = ENVIRONMENT, with_orbi: bool = True, extra: str = ""
) -> str:
    """Install one lock file and Orbi, unless that is done, and return the environment's Python.

    An extra, once installed, is put back on top of whatever is installed later.
    """
    extras = [name for name in EXTRAS if name == extra or (environment / f"{name}.extra").exists()]
    locks = [ROOT / "requirements" / f"{name}.txt" for name in (lock_name, *extras)]
    python = program("python", environment)
    stamp = environment / f"{lock_name}.installed"
    inputs = b"".join(file.read_bytes() for file in (*locks, ROOT / "pyproject.toml"))
    wanted = hashlib.sha256(inputs + os.fsencode(ROOT)).hexdigest()
    if not (Path(python).exists() and stamp.exists() and stamp.read_text() == wanted):
        print(f"Setting up {environment} (once)...", file=sys.stderr)
        install = [bring_uv(environment), "pip", "install", "--quiet", "--python", python]
        if "train" in extras:  # it is in no lock, so that a build for another device is kept
            _step(python, "-m", "pip", "install", "--quiet", TORCH)
        install.append("--no-deps")
        for lock in locks:
            _step(*install, "--compile-bytecode", "--require-hashes", "--requirements", str(lock))
        if with_orbi:
            _step(*install, "--editable", ".")
        for name in extras:
            (environment / f"{name}.extra").touch()
        stamp.write_text(wanted)
    return python


def become(*command: str) -> None:
    """Hand this process over to the command, so that signals reach it."""
    if os.name != "nt":
        os.execv(command[0], command)
    try:
        sys.exit(subprocess.call(command))
    except KeyboardInterrupt:
        sys.exit(130)
