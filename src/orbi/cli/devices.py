"""`orbi devices`."""

from orbi.bodies.sound_card import NOUNS, devices, port_audio
from orbi.cli.session import Session


async def list_devices(session: Session) -> None:
    backend = port_audio()
    for kind, noun in NOUNS.items():
        print(f"{noun.capitalize()}s (choose one with --{noun}; * is the default):")
        found = devices(backend, kind)
        for device in found:
            mark = "*" if device.default else " "
            print(f" {mark} {device.name} ({device.rate} Hz, {device.channels} channels)")
        if not found:
            print("   none")
