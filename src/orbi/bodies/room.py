"""The simulated room, and how it looks from inside. Centimetres and degrees; left is positive."""

import math
from dataclasses import asdict, dataclass
from typing import Any, Literal

from PIL import Image, ImageDraw

HALF_WIDTH = 250
ROBOT_RADIUS = 15
EYE_HEIGHT = 25
VIEW_SIZE = (512, 384)
FOCAL_PIXELS = 440  # a 60 degree view


@dataclass(frozen=True)
class Thing:
    shape: Literal["ball", "box", "cone", "plant"]
    colour: str
    x: float
    y: float
    radius: float


THINGS = (
    Thing("ball", "#d91e1e", 170, 0, 28),
    Thing("box", "#1e50d9", 20, 170, 30),
    Thing("plant", "#1f9e3a", -170, 0, 30),
    Thing("cone", "#f2d115", 20, -170, 26),
)
VISITOR = (190, -130)
"""Where the person who is talking stands."""


@dataclass(frozen=True)
class Pose:
    x: float = 0
    y: float = 0
    heading: float = 0


def described() -> dict[str, Any]:
    return {"half_width": HALF_WIDTH, "things": list(map(asdict, THINGS))}


def is_free(x: float, y: float) -> bool:
    """Whether the robot fits here."""
    inside = max(abs(x), abs(y)) <= HALF_WIDTH - ROBOT_RADIUS
    return inside and all(math.hypot(t.x - x, t.y - y) >= t.radius + ROBOT_RADIUS for t in THINGS)


def render(pose: Pose, head_yaw: float, head_pitch: float) -> Image.Image:
    """Draw what the robot's camera faces."""
    width, height = VIEW_SIZE
    image = Image.new("RGB", VIEW_SIZE, "#f1efea")
    draw = ImageDraw.Draw(image)
    facing = math.radians(pose.heading + head_yaw)
    horizon = height / 2 + FOCAL_PIXELS * math.tan(math.radians(head_pitch))
    for column in range(width):
        offset = math.atan((width / 2 - column) / FOCAL_PIXELS)
        depth = _wall_distance(pose, facing + offset) * math.cos(offset)
        top = horizon + FOCAL_PIXELS * EYE_HEIGHT / depth
        draw.line([(column, top), (column, max(top, height))], "#b9b4ab")
    for thing in sorted(THINGS, key=lambda t: -math.hypot(t.x - pose.x, t.y - pose.y)):
        dx, dy = thing.x - pose.x, thing.y - pose.y
        depth = dx * math.cos(facing) + dy * math.sin(facing)
        left = dy * math.cos(facing) - dx * math.sin(facing)
        if depth > ROBOT_RADIUS:
            scale = FOCAL_PIXELS / depth
            x, floor = width / 2 - left * scale, horizon + EYE_HEIGHT * scale
            _draw_thing(draw, thing, x, floor, thing.radius * scale)
    return image


def _wall_distance(pose: Pose, angle: float) -> float:
    axes = ((pose.x, math.cos(angle)), (pose.y, math.sin(angle)))
    return min((math.copysign(HALF_WIDTH, step) - at) / step for at, step in axes if step)


def _draw_thing(draw: ImageDraw.ImageDraw, thing: Thing, x: float, floor: float, r: float) -> None:
    def at(*points: tuple[float, float]) -> list[tuple[float, float]]:
        """Place points given in radii, rightward and upward from the thing's foot."""
        return [(x + right * r, floor - up * r) for right, up in points]

    draw.ellipse(at((-1.05, 0.13), (1.05, -0.13)), "#948f87")
    match thing.shape:
        case "ball":
            draw.ellipse(at((-1, 2), (1, 0)), thing.colour)
            draw.ellipse(at((-0.55, 1.65), (-0.25, 1.4)), "#ffd9d9")
        case "box":
            front = at((-1, 0), (0.6, 0), (0.6, 1.5), (-1, 1.5))
            side = at((0.6, 0), (1, 0.3), (1, 1.8), (0.6, 1.5))
            lid = at((-1, 1.5), (0.6, 1.5), (1, 1.8), (-0.6, 1.8))
            for face in (front, side, lid):
                draw.polygon(face, thing.colour, "#10265f", 2)
        case "cone":
            draw.polygon(at((-0.9, 0), (0.9, 0), (0, 2.5)), thing.colour, "#a88f05", 2)
        case "plant":
            for lean, up in ((-1.1, 1.7), (-0.6, 2.4), (0, 2.8), (0.6, 2.4), (1.1, 1.7)):
                waist = (0.6 + up) / 2
                leaf = at((0, 0.6), (lean / 2 - 0.22, waist), (lean, up), (lean / 2 + 0.22, waist))
                draw.polygon(leaf, thing.colour, "#11632a")
            draw.polygon(at((-0.35, 0), (0.35, 0), (0.5, 0.75), (-0.5, 0.75)), "#8a5a3c")
