"""A simulated wheeled robot with a head and a camera."""

import asyncio
import math
from collections.abc import Callable
from dataclasses import replace

from orbi.bodies.pictures import to_jpeg
from orbi.bodies.room import Pose, is_free, render

CENTIMETRES_PER_SECOND = 40
DEGREES_PER_SECOND = 120
TICK_SECONDS = 0.05


class SimulatedRobot:
    max_yaw_degrees = 90.0
    max_pitch_degrees = 30.0

    def __init__(self) -> None:
        self.pose = Pose()

    async def drive(self, centimetres: float) -> float:
        def step(length: float) -> Pose:
            heading = math.radians(self.pose.heading)
            x, y = length * math.cos(heading), length * math.sin(heading)
            return replace(self.pose, x=self.pose.x + x, y=self.pose.y + y)

        return await self._travel(centimetres, CENTIMETRES_PER_SECOND, step)

    async def turn(self, degrees: float) -> float:
        def step(angle: float) -> Pose:
            return replace(self.pose, heading=(self.pose.heading + angle) % 360)

        return await self._travel(degrees, DEGREES_PER_SECOND, step)

    def point(self, yaw_degrees: float, pitch_degrees: float) -> None:
        self.pose = replace(self.pose, head_yaw=yaw_degrees, head_pitch=pitch_degrees)

    async def picture(self) -> bytes:
        return to_jpeg(render(self.pose))

    async def _travel(self, amount: float, speed: float, step: Callable[[float], Pose]) -> float:
        ticks = math.ceil(abs(amount) / speed / TICK_SECONDS)
        for tick in range(ticks):
            await asyncio.sleep(TICK_SECONDS)
            pose = step(amount / ticks)
            if not is_free(pose.x, pose.y):
                return amount * tick / ticks
            self.pose = pose
        return amount
