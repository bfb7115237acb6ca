import asyncio
import os
from pathlib import Path

from rig import FORWARD, VIRTUAL_TIME, robot

from orbi.fakes.brain import Step

pytestmark = VIRTUAL_TIME


async def test_a_draft_that_is_overtaken_is_never_heard_acted_on_or_kept():
    draft = Step(say="Off I go.", calls=FORWARD | {"remember": {"fact": "Drafted."}})
    async with robot(draft, "Staying.") as rig:
        await rig.speak("Go forward", then_silence=0.9)
        assert rig.dialogue() == ["Go forward"]
        assert rig.kinds() == []
        assert not rig.tape.recording.any()
        await rig.spoken_turn("only tomorrow.")
    assert rig.kinds() == ["heard", "said", "turn"]
    assert rig.dialogue() == ["Go forward only tomorrow."]
    assert rig.pose.x == 0
    log = (Path(os.environ["ORBI_HOME"]) / "memory.jsonl").read_text()
    assert len(log.splitlines()) == 2  # the whole sentence, and the reply to it
    assert "Go forward only tomorrow." in log


async def test_a_call_waits_while_someone_may_be_countermanding_it():
    async with robot(Step(calls=FORWARD, seconds=1), "Staying.") as rig:
        await rig.type("Go forward.")
        await asyncio.sleep(0.5)
        await rig.spoken_turn("No wait please stay there.")
    assert rig.pose.x == 0
    assert rig.texts("said") == ["Staying."]


async def test_typing_while_a_spoken_draft_waits_loses_neither():
    async with robot() as rig:
        await rig.speak("I was saying", then_silence=0.5)
        await rig.turn("Typed.")
    assert rig.texts("heard") == ["I was saying", "Typed."]
