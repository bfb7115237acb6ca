"""`orbi` with no command."""

import asyncio
import os
import sys
import threading
import webbrowser

from orbi.cli.session import Session
from orbi.console.port import HOST, claim
from orbi.console.transcript import Transcript
from orbi.contracts.events import Ready


def _at_a_desktop() -> bool:
    has_screen = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)
    return bool(has_screen) and sys.stdout.isatty() and "SSH_CONNECTION" not in os.environ


async def listen(session: Session) -> None:
    transcript = Transcript()
    with claim(session.settings.port) as listener, session.events.subscribed(transcript):
        url = f"http://{HOST}:{listener.getsockname()[1]}"
        async with session.robot(default_bodies=("host", "sim")) as robot:
            from orbi.console.server import serving
            from orbi.console.web import console_app

            app = console_app(robot.name, robot.conversation, session.events, transcript)
            async with serving(app, listener):
                session.events.publish(Ready(f"{robot.name} is listening. The console is at {url}"))
                if session.settings.open_browser and _at_a_desktop():
                    threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
                await asyncio.Event().wait()
