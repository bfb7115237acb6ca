import asyncio
from itertools import pairwise

import pytest
from rig import FORWARD, VIRTUAL_TIME, robot
from servers import strictness_problem

from orbi.brains.compact import CompactDialect
from orbi.brains.native import NativeDialect
from orbi.contracts.brain import Outcome
from orbi.fakes.brain import ScriptedBrain, Step

pytestmark = VIRTUAL_TIME
COUNT = "one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve, twenty."


def refusal(rig):
    return strictness_problem(NativeDialect().request(rig.brain.prompts[-1])["messages"])


async def test_interrupted_at_five_the_history_holds_what_was_played():
    async with robot(COUNT, "Sure.") as rig:
        await rig.type("Count to twenty.")
        await asyncio.sleep(5 * 0.25 + 0.02)
        await rig.turn("Stop.")
    assert rig.dialogue() == ["Count to twenty.", "one, two, three, four, five,", "Stop."]
    assert rig.texts("said") == ["one, two, three, four, five,", "Sure."]
    assert rig.kinds() == ["heard", "said", "interrupted", "turn", "heard", "said", "turn"]
    assert (abs(rig.tape.recording) > 0.1).sum() < 6.2 * 0.25 * 24_000


async def test_five_replies_interrupted_before_their_first_word_leave_no_marker():
    async with robot(*[Step(say="Never heard.", seconds=1)] * 5, "Paris.") as rig:
        for _ in range(5):
            await rig.type("Um.")
            await asyncio.sleep(0.5)
        await rig.turn("The capital of France?")
    assert rig.texts("said") == ["Paris."]
    assert rig.dialogue() == ["Um."] * 5 + ["The capital of France?"]
    transcript = CompactDialect().transcript(rig.brain.prompts[-1])
    assert transcript.endswith("\nUser: Um. Um. Um. Um. Um. The capital of France")
    assert refusal(rig) is None


@pytest.mark.parametrize("seconds", [0.5, 1.99, 2.0, 2.001, 2.05])
async def test_speaking_during_or_just_after_a_move_leaves_one_recorded_move(seconds):
    calls = FORWARD | {"recall": {"topic": "x"}}
    async with robot(Step(calls=calls), Step(say="Here.", seconds=1)) as rig:
        await rig.type("Come here.")
        await asyncio.sleep(seconds)
        await rig.type("Wait.")
        stopped_at = rig.pose.x
        await rig.settle()
    assert rig.pose.x == stopped_at == pytest.approx(min(80, 40 * seconds), abs=2.1)
    recorded = [m.call.name for m in rig.brain.prompts[-1].messages if isinstance(m, Outcome)]
    assert recorded.count("move") == [event.name for event in rig.of("tool")].count("move") == 1
    assert refusal(rig) is None


@pytest.mark.parametrize("persona", ["orbi", "plain"])
async def test_the_prompt_only_grows_and_its_prefix_is_the_same_in_every_run(persona):
    prefixes = set()
    for _ in range(2):
        steps = ("Hello.", Step(say="Coming.", calls=FORWARD), "Here.", "...", "Yes.")
        async with robot(*steps, persona=persona, sound=False) as rig:
            for words in ("Hi.", "Come here.", "Not you.", "Still there?"):
                await rig.turn(words)
                await asyncio.sleep(45)
        compact = [CompactDialect().transcript(prompt) for prompt in rig.brain.prompts]
        native = [NativeDialect().request(prompt) for prompt in rig.brain.prompts]
        assert all(later.startswith(earlier) for earlier, later in pairwise(compact))
        for earlier, later in pairwise(request["messages"] for request in native):
            assert later[: len(earlier)] == earlier
        prefixes.add((compact[0].partition("Note: Today")[0], repr(native[0]["tools"])))
    assert len(prefixes) == 1


async def test_the_time_is_told_when_it_has_changed():
    async with robot(sound=False) as rig:
        await rig.turn("One.")
        await rig.turn("Two.")
        await asyncio.sleep(120)
        await rig.turn("Three.")
    assert rig.notes() == ["Today is Tuesday, March 4, 2031. It is 9:30 AM.", "It is 9:32 AM."]


async def test_trimming_is_read_ahead_between_turns_and_keeps_the_date():
    class ReadingAhead(ScriptedBrain):
        read = ()

        async def prefill(self, prompt):
            self.read = prompt.messages[:-1]

    async with robot(brain=ReadingAhead(), sound=False) as rig:
        for number in range(80):
            await asyncio.sleep(0.1)
            read = rig.brain.read
            await rig.turn(f"Is this the question that has the number {number}?")
            assert rig.brain.prompts[-1].messages[:-1] == read
            assert sum(note.startswith("Today is") for note in rig.notes()) == 1
    assert 500 < len("".join(rig.dialogue())) < rig.brain.history_bytes


async def test_a_command_called_off_before_any_reply_is_not_read_with_the_next():
    async with robot(Step(calls=FORWARD, seconds=1)) as rig:
        await rig.type("Go forward.")
        await asyncio.sleep(0.5)
        await rig.robot.conversation.interrupt()
        await rig.turn("What time is it?")
    assert rig.dialogue() == ["What time is it?"]
