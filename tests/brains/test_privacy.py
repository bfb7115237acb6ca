import asyncio
import json
import os
from datetime import UTC, datetime
from pathlib import Path

import pytest
from chat_services import KEY, Gemini, Local, Ollama, chained
from programs import events, run
from rig import robot, until
from servers import refusal, serving, stream

from orbi.fakes.brain import ScriptedBrain

FACT = "The user's dog is called Biscuit."
QUESTION = "What is my dog called?"
BUSY = refusal(503, "Overloaded")


def teach(rig):
    rig.robot.diary.store.add(FACT, "semantic")


def saw(server, text="Biscuit"):
    return text in json.dumps(server.requests)


@pytest.mark.parametrize("shares", [False, True])
async def test_memories_leave_the_network_only_once_the_user_has_agreed(shares):
    cloud, local = Gemini(BUSY), Local()
    local.answers = [local.say("Biscuit.")]
    async with chained({"gemini": cloud, "vllm": local}, share_memories=shares) as rig:
        teach(rig)
        await rig.turn(QUESTION)
    assert (saw(cloud), saw(cloud, '"recall"'), saw(local, FACT)) == (shares, shares, True)
    assert [(e.to, e.outside, e.memories) for e in rig.of("sent")] == [("Gemini", True, shares)]


async def test_nothing_that_a_local_brain_made_from_a_memory_leaves_either():
    local, cloud = Local(), Gemini()
    local.answers = [
        local.say("Good day."),
        local.call("recall", '{"topic": "dog"}'),
        local.call("show_text", '{"text": "Biscuit"}'),
        local.say("Biscuit."),
        *[local.say("Biscuit is a fine name. " * 40)] * 12,  # the memory itself is trimmed away
        stream({"content": "Well, Biscuit is "}, finish=None),
    ]
    cloud.answers = [cloud.say("Pardon?")]
    async with chained({"vllm": local, "gemini": cloud}) as rig:
        teach(rig)
        for words in ["Hello.", "Guess.", *["More."] * 12, "And?"]:
            await rig.turn(words)
    assert "Guess." not in json.dumps(local.requests[-1])
    assert rig.texts("said")[-1] == "Pardon?"
    assert saw(cloud, "More.") and not saw(cloud)


async def test_an_outside_brain_keeps_its_own_replies_but_learns_nothing_from_the_tools():
    cloud = Gemini()
    cloud.answers = [
        cloud.call("recall", '{"topic": "dog"}'),
        cloud.say("No idea."),
        cloud.call("forget", '{"what": "dog"}'),
        cloud.say("Shall I erase what I know of your dog?"),
        cloud.say("Done."),
    ]
    async with chained({"gemini": cloud, "vllm": Local()}) as rig:
        teach(rig)
        for words in (QUESTION, "Forget my dog.", "Yes."):
            await rig.turn(words)
        assert FACT not in [entry.record.text for entry in rig.robot.diary.store.live()]
    assert saw(cloud, "No idea.") and not saw(cloud)


async def test_a_question_that_was_noted_in_memory_stays_at_home():
    cloud, local = Gemini(), Local()
    cloud.answers, local.answers = [*[cloud.say("Yes?")] * 4, BUSY], [local.say("Yes.")] * 9
    async with chained({"gemini": cloud, "vllm": local}, persona="rocky") as rig:
        rig.robot.diary.wonder("Why is Biscuit so small?")
        for _ in range(9):
            await rig.turn("Hello.")
    assert saw(local) and not saw(cloud)


@pytest.mark.parametrize(
    ("name", "shown"),
    [("ollama:big:120b-cloud", {}), ("ollama:copy", {"remote_host": "https://example.org"})],
)
async def test_a_model_that_ollama_passes_on_counts_as_outside(name, shown):
    server = Ollama(**shown)
    server.answers = [server.say("No idea.")]
    async with chained({name: server}) as rig:
        teach(rig)
        await rig.turn(QUESTION)
    assert rig.of("sent")[0].outside and not saw(server)


@pytest.mark.parametrize("where", ["locally", "anywhere"])
async def test_consolidation_follows_its_own_setting(where):
    cloud, local = Gemini(), Local()
    cloud.answers, local.answers = [cloud.say("Nice.")] * 9, [local.say("Nothing")] * 9
    async with chained({"gemini": cloud, "vllm": local}, consolidate=where) as rig:
        await rig.turn("I have a red bicycle.")
        assert await rig.robot.consolidation.step()
    assert (len(cloud.requests), len(local.requests)) == ((1, 1) if where == "locally" else (2, 0))


@pytest.mark.looptime
@pytest.mark.parametrize("place", ["network", "outside"])
async def test_a_draft_of_words_that_are_taken_back_does_not_leave_the_network(place):
    brain = type("Far", (ScriptedBrain,), {"place": place})()
    async with robot(brain=brain) as rig:
        await rig.speak("My secret is", 0.5)
        rig.robot.conversation.mute(True)
        await asyncio.sleep(5)
        assert (bool(brain.prompts), rig.kinds()) == (place == "network", [])
        rig.robot.conversation.mute(False)
        await rig.spoken_turn("Hello.")
    assert rig.kinds() == ["heard", "sent", "said", "turn"]


def test_the_terminal_and_json_show_that_a_turn_left_and_no_file_holds_the_key(tmp_path):
    server = Gemini(refusal(401, f"Bad key {KEY}"), refusal(401, f"Bad key {KEY}"))
    with serving(server) as url:
        variables = {"ORBI_GEMINI_URL": url + server.base, "GEMINI_API_KEY": KEY}
        variables |= {"ORBI_BRAIN": "gemini,scripted", "ORBI_CACHE": str(tmp_path / "cache")}
        plain = run("chat", "--persona", "rocky", typed="Hi.\n", **variables)
        as_json = run("chat", "--persona", "rocky", "--json", typed="Hi.\n", **variables)
    assert "(sent to: Gemini, outside your network, without memories)" in plain.stderr
    assert events(as_json.stdout, "sent")[0]["to"] == "Gemini"
    files = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert KEY not in str([plain.stdout, plain.stderr, as_json.stdout, files])


async def test_an_outside_brain_takes_events_but_is_not_shown_stored_reminders():
    cloud = Gemini()
    cloud.answers = [cloud.say("..."), cloud.say("The door!")]
    (home := Path(os.environ["ORBI_HOME"])).mkdir()
    due = {"about": "walk Biscuit", "at": datetime.now(UTC).isoformat()}
    (home / "reminders.json").write_text(json.dumps({"v": 1, "reminders": [due]}))
    async with chained({"gemini": cloud}, quiet_hours="none") as rig:
        rig.robot.conversation.sense("The door opened.")
        await until(lambda: len(rig.of("turn")) == 2)
    assert rig.texts("said") == ["Reminder: walk Biscuit.", "The door!"]
    assert (saw(cloud), saw(cloud, "The door opened."), len(rig.of("sent"))) == (False, True, 2)


async def test_a_tool_that_a_local_brain_asked_for_is_not_written_outside():
    cloud, local = Gemini(BUSY), Local()
    local.answers = [local.call("write_tool", '{"task": "count days to Biscuit\'s birthday"}')]
    local.answers += [local.say("On it."), *[BUSY] * 30]
    cloud.answers += [cloud.say("Here.")] * 30
    async with chained({"gemini": cloud, "vllm": local}) as rig:
        await rig.turn("Learn that.")
        await until(lambda: any("No tool" in notice.message for notice in rig.of("notice")))
    assert saw(local) and not saw(cloud)
