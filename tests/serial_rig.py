"""A whole robot on fakes, in real time, with a board as its body."""

from contextlib import asynccontextmanager

from rig import robot, until

from orbi.fakes.brain import Step


@asynccontextmanager
async def robot_on(board, joined=True, **settings):
    settings = {"body": [f"serial:{board.path}"]} | settings
    async with robot(sound=False, **settings) as rig:
        if joined:
            await until(lambda: rig.robot.assembly.names)
        yield rig


async def begin(rig, name, /, **arguments):
    rig.brain.steps.clear()
    rig.brain.steps.append(Step(calls={name: arguments}))
    await rig.type("Please.")


async def result(rig):
    await rig.settle()
    return rig.of("tool")[-1].result


async def call(rig, name, /, **arguments):
    await begin(rig, name, **arguments)
    return await result(rig)


def tools(rig):
    return {tool.name: tool for tool in rig.robot.stage.tools if tool.source}


def notices(rig, words):
    return [event.message for event in rig.of("notice") if words in event.message]
