import asyncio
import json

import pytest
import searches
from chat_services import KEY, Gemini, Local, Ollama, chained
from programs import run
from rig import in_virtual_time, robot
from servers import hang, piece, refusal, serving, stream

from orbi.brains.chain import Chain
from orbi.brains.resuming import Resuming
from orbi.brains.seat import Seat
from orbi.contracts.brain import Note, Offer, Outcome, Prompt, Reply, UserWords, size_of
from orbi.contracts.errors import OrbiError
from orbi.contracts.persona import Persona
from orbi.contracts.tools import ToolCall, ToolResult, ToolSpec
from orbi.fakes.brain import ScriptedBrain

BUSY = refusal(503, "Overloaded")
FORWARD = '{"direction": "forward", "amount": 20}'
PERSONA = Persona(name="T", prompt="Be brief.")


class Away(ScriptedBrain):
    away = True

    async def reply(self, prompt):
        if self.away:
            raise OrbiError("The brain is away: wait.")
        async for part in super().reply(prompt):
            yield part


@pytest.mark.parametrize(
    "fault",
    [
        BUSY,
        refusal(401, "No"),
        hang,
        lambda _: None,
        stream(finish="content_filter"),
        stream({"content": "\n"}, finish="length"),
    ],
)
async def test_the_next_brain_answers_and_the_dead_one_is_skipped(fault):
    first, second = Gemini(fault=fault), Local()
    second.answers = [second.say("One."), second.say("Two.")]
    async with chained({"gemini": first, "vllm": second}, first_token_seconds=1) as rig:
        await rig.turn("Count.")
        await rig.turn("Go on.")
    assert (rig.texts("said"), rig.of("error")) == (["One.", "Two."], [])
    assert len(first.requests) <= 1
    assert sum("takes over" in notice.message for notice in rig.of("notice")) == 1


@pytest.mark.parametrize("delta", [{"reasoning": "Hmm."}, piece('{"dir', "move", id="1")])
async def test_a_turn_whose_tokens_ran_out_before_any_answer_is_not_lost(delta):
    first, second = Gemini(stream(delta, finish="length")), Local()
    second.answers = [second.say("Here.")]
    async with chained({"gemini": first, "vllm": second}) as rig:
        await rig.turn("Come.")
    assert (rig.texts("said"), rig.of("tool")) == (["Here."], [])
    assert "ran out of tokens" in str(rig.of("notice"))


async def test_a_brain_that_comes_back_gets_the_turns_that_it_missed():
    first, second = Gemini(fault=BUSY), Local()
    first.answers, second.answers = [first.say("Back.")], [second.say("Standing in.")] * 1000
    async with chained({"gemini": first, "vllm": second}) as rig:
        await rig.turn("Hello.")
        first.fault = None
        while "Back." not in rig.texts("said"):
            await asyncio.sleep(0.3)
            await rig.turn("Who is there?")
    assert "Standing in." in json.dumps(first.requests[-1])
    assert rig.of("notice")[-1].message == "Gemini is back."


async def test_a_reply_that_breaks_off_is_finished_with_no_word_said_twice():
    first = Gemini(stream({"content": "It is sunny. Take a ha"}, finish=None))
    second = Local()
    second.answers = [second.say("It is sunny. Take a hat along.")]
    async with chained({"gemini": first, "vllm": second}) as rig:
        await rig.turn("How is it out?")
    assert rig.texts("said") == ["It is sunny.", "Take a hat along."]
    assert second.requests[0]["messages"][-2]["content"] == "It is sunny. Take a"


@pytest.mark.parametrize(
    ("before", "after", "whole"),
    [
        ("It is sunny. ", "Take a hat.", "It is sunny. \nTake a hat."),
        ("It is sunny. ", "[happy] It is sunny! It is warm.", "It is sunny. \nIt is warm."),
        ("Take a ha", "hat along.", "Take a  hat along."),
        ("Take a big ", "a big hat.", "Take a big hat."),
        ("It is not ", "It is safe.", "It is not \nIt is safe."),
        ("Do not go ", "Go left.", "Do not go \nGo left."),
        ("Well. I like it. ", "It is red. Well.", "Well. I like it. \nIt is red. "),
        ("Hel", "Hi.", "Hi."),
    ],
)
def test_two_brains_words_are_joined(before, after, whole):
    words = Resuming()
    for text in (before, after):
        words.begin()
        for letter in text:
            words.take(letter, whole_words=True)
    words.finish()
    assert words.said == whole


async def test_a_tool_is_not_run_again_by_the_brain_that_takes_over():
    first, second = Gemini(), Local()
    first.answers = [first.call("move", FORWARD), BUSY]
    second.answers = [second.call("move", FORWARD), second.say("Here I am.")]
    async with chained({"gemini": first, "vllm": second}) as rig:
        await rig.turn("Come here.")
    assert (len(rig.of("tool")), rig.texts("said")) == (1, ["Here I am."])


async def test_a_call_from_a_reply_that_broke_off_is_not_run():
    first, second = Gemini(), Local()
    status, headers, body = first.call("move", FORWARD)
    first.answers = [(status, headers, body[: body.index(b'data: {"choices": [{"delta": {}')])]
    second.answers = [second.say("No.")]
    async with chained({"gemini": first, "vllm": second}) as rig:
        await rig.turn("Come here.")
    assert (rig.of("tool"), rig.texts("said")) == ([], ["No."])


def test_it_starts_although_its_first_brain_is_down():
    with serving(lambda _: None) as dead:
        variables = {"ORBI_GEMINI_URL": dead, "GEMINI_API_KEY": KEY}
        done = run("chat", "--brain", "gemini,scripted", typed="Hi.\n", **variables)
    assert (done.returncode, done.stdout) == (0, "You: Hi.\nOrbi: You said: Hi.\n")
    assert "The scripted brain takes over." in done.stderr


@in_virtual_time
async def test_with_no_brain_left_it_says_its_line_once_then_only_chords_and_recovers():
    line = ["My mind has gone quiet.", "Give me a moment."]
    async with robot(brain=Away()) as rig:
        for words in ("One.", "Two.", "Three."):
            await rig.spoken_turn(words)
        assert rig.texts("said") == line
        assert [event.cue for event in rig.of("cue")] == ["confused"] * 2
        rig.brain.away = False
        await rig.turn("Four.")
        assert rig.dialogue() == ["Four."]
        rig.brain.away = True
        await rig.turn("Five.")
    assert rig.texts("said") == [*line, "You said: Four.", *line]


async def stand_in_for_a_dead_brain(brain, eyes=None):
    dead = Away()
    dead.history_bytes = 8_000
    chain = Chain([Seat("A", dead), Seat("B", brain)], False, lambda _: None)
    chain.sight.eyes = eyes

    async def shown(*messages):
        assert [part async for part in chain.reply(Prompt(PERSONA, (), messages))]
        return brain.prompts[-1].messages

    return shown


async def test_a_small_brain_takes_over_with_a_short_history_that_then_only_grows():
    shown = await stand_in_for_a_dead_brain(ScriptedBrain())
    once = [
        Note("Today is Monday.", lasting=True),
        Offer((ToolSpec("lamp", "Lights it.", {}),)),
        Note("The dog is Biscuit.", recalled=True),
    ]
    history = [*once]
    for number in range(40):
        history += [UserWords(f"Question {number}?"), Reply("Answer. " * 15)]
    first = await shown(*history, asked := UserWords("And now?"))
    assert size_of(first) < 800
    assert (list(first[:3]), first[-2:]) == (once, (history[-1], asked))
    second = await shown(*history, asked, Reply("Now this."), UserWords("And then?"))
    assert second[: len(first)] == first


async def test_a_result_is_cut_for_the_brain_that_is_answering():
    small = Ollama(abilities=())
    small.answers = [small.say(' web_search("weather", 20, "any")'), small.say(' "Sunny."')]
    hits = [("Sun", "word " * 200, f"https://sky.test/{n}") for n in range(20)]
    with serving(searches.Brave(*hits)) as url:
        servers = {"gemini": Gemini(fault=BUSY), "ollama": small}
        async with chained(servers, brave_url=url, brave_api_key=searches.KEY) as rig:
            await rig.turn("Weather?")
    assert 400 < len(rig.of("tool")[0].result) < 850


@pytest.mark.parametrize("count", [1, 3, 20])
async def test_a_small_brain_that_takes_over_in_a_turn_can_hold_its_results(count):
    small = ScriptedBrain()
    shown = await stand_in_for_a_dead_brain(small)
    call = ToolCall("1", "read", {})
    short, long = (Outcome(call, ToolResult(text)) for text in ("Done.", "Pagé words. " * 300))
    before = UserWords("Talk."), Reply("Words. " * 300)
    turn = [Reply("", (call,) * (count + 1)), short, *[long] * count]
    messages = await shown(*before, UserWords("Read."), *turn)
    done, *cut = (m.result.text for m in messages if isinstance(m, Outcome))
    assert size_of(messages) <= small.history_bytes
    assert (done, [text[:11] for text in cut]) == ("Done.", ["Pagé words."] * count)


async def test_a_small_first_brain_can_hold_what_a_larger_stand_in_read():
    small, large, call = ScriptedBrain(), ScriptedBrain(), ToolCall("1", "read", {})
    large.history_bytes = 8_000
    chain = Chain([Seat("A", small), Seat("B", large)], False, lambda _: None)
    turn = UserWords("Read."), Reply("", (call,)), Outcome(call, ToolResult("Words. " * 570))
    assert [part async for part in chain.reply(Prompt(PERSONA, (), turn))]
    assert size_of(small.prompts[-1].messages) <= small.history_bytes


async def test_a_blind_brain_is_told_once_what_the_pictures_in_the_history_show():
    class Eyes:
        looks = 0

        async def answer(self, picture, question):
            self.looks += 1
            return f"{question} {picture.decode()}"

    blind, eyes = ScriptedBrain(), Eyes()
    blind.sees = False
    shown = await stand_in_for_a_dead_brain(blind, eyes)
    call = ToolCall("1", "see", {"question": "What?"})
    look = UserWords("Look."), Reply("", (call,)), Outcome(call, ToolResult("Taken.", (b"Ball.",)))
    for _ in range(2):
        messages = await shown(*look, Reply("Oh."), UserWords("Well?"))
    assert (messages[2].result, eyes.looks) == (ToolResult("What? Ball."), 1)
