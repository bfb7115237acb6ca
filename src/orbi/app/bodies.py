"""Bodies, by name."""

from dataclasses import replace

from orbi.app.wiring import Part, Site
from orbi.bodies.pictures import PictureFile
from orbi.bodies.sim import SimulatedRobot
from orbi.bodies.webcam import Webcam
from orbi.contracts.body import Body, Sound
from orbi.contracts.errors import OrbiError
from orbi.contracts.files import user_path


def joined_bodies(site: Site) -> Body:
    choices = site.settings.body or site.wiring.default_bodies
    body = Body.joined([_body(site, choice) for choice in choices])
    return replace(body, sound=site.wiring.sound or body.sound)


def _body(site: Site, choice: str) -> Body:
    name, _, argument = choice.partition(":")
    if name == "sim":
        robot = SimulatedRobot()
        camera = PictureFile(user_path(argument)) if argument else robot
        site.parts.append(Part("body", "a simulated robot", real=False))
        return Body(wheels=robot, head=robot, direction=robot, camera=camera, screen=robot)
    if choice == "host":
        webcam = Webcam(site.settings.camera)
        sound = site.wiring.sound or _sound_card(site)
        site.parts.append(Part("body", "this computer"))
        return Body(sound=sound, camera=webcam if webcam.present else None)
    raise OrbiError(f"There is no body {choice!r}: choose from host, sim, sim:PICTURE.")


def _sound_card(site: Site) -> Sound | None:
    from orbi.bodies.sound_card import NoPortAudio, SoundCard, port_audio

    try:
        names = site.settings.microphone, site.settings.speaker
        return SoundCard(port_audio(), *names, site.wiring.listens)
    except NoPortAudio as error:
        site.notice(f"{error} Typing still works.")
        return None
