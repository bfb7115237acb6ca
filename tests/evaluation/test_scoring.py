import json
import re
from collections import Counter
from pathlib import Path

import pytest
from programs import run

from orbi.app.evaluating import evaluate
from orbi.app.scenery import guest_tools
from orbi.config import load_settings
from orbi.contracts.brain import Note, Offer, Outcome, UserWords
from orbi.contracts.errors import OrbiError
from orbi.evaluation.bfcl import bfcl_cases
from orbi.evaluation.cases import DECISIONS, KINDS, Case, cases_in, chosen, shipped_cases
from orbi.evaluation.report import Figure, read_report
from orbi.fakes.brain import ScriptedBrain, Step

BACK = {"move": {"direction": "backward", "amount": 20}}
ASKED_BACK = Case(kind="moving", user="Back 20 cm.", calls=[BACK])
TRAP = Case(kind="traps", user="Let's move on.")
FAN = {
    "name": "Fan",
    "commands": [
        {
            "name": "blow",
            "description": "Set the fan's speed.",
            "parameters": [{"name": "speed", "type": "integer", "min": 0, "max": 3}],
        }
    ],
}


def scripted(*steps):
    return ScriptedBrain(Step(say=s) if isinstance(s, str) else Step(calls=s) for s in steps)


async def trial(case, *steps, persona="orbi"):
    report = await evaluate(load_settings(persona=persona), [case], brain=scripted(*steps))
    return report.trials[0]


@pytest.mark.parametrize(
    ("steps", "right", "valid"),
    [
        ([BACK, "Done."], True, True),
        ([{"move": {"direction": "forward", "amount": 20}}, "Done."], False, True),
        ([{"move": {"direction": "backward", "amount": 200}}, "Done."], False, True),
        ([BACK, BACK, "Done."], False, True),
        (["Backing up!"], False, False),
        ([{"reverse": {}}, BACK, "Done."], False, False),
        ([{"move": {"direction": "back"}}, "Done."], False, False),
    ],
)
async def test_a_call_must_be_made_once_with_the_right_arguments(steps, right, valid):
    marks = (await trial(ASKED_BACK, *steps)).marks
    assert marks == {"moving": right, "decisions": right, "validity": valid}


async def test_a_chain_is_right_only_in_order_and_the_scenario_is_what_the_camera_sees():
    case = Case(kind="chains", user="Go.", calls=[BACK, {"see": {}}], results={"see": "An owl."})
    see = {"see": {"question": "What?"}}
    brain = scripted(BACK, see, "An owl.", see, BACK, "Done.")
    report = await evaluate(load_settings(), [case, case], brain=brain)
    assert [t.marks["chains"] for t in report.trials] == [True, False]
    results = [m.result.text for m in brain.prompts[2].messages if isinstance(m, Outcome)]
    assert results == ["Moved backward 20 cm.", "An owl."]


async def test_unasked_moves_are_counted_over_the_cases_that_ask_for_none():
    brain = scripted(BACK, "Done.", BACK, "Done.", "Gladly.", "")
    report = await evaluate(load_settings(), [ASKED_BACK, TRAP, TRAP, TRAP], brain=brain)
    assert report.figures["wheels"] == Figure(count=1, of=3)
    assert report.figures["traps"] == Figure(count=1, of=3)
    assert report.trials[3].faults == ["it said nothing"]


async def test_speech_may_be_overheard_unless_it_is_typed_or_needs_a_wake_phrase():
    case = Case(kind="quiet", user="And now the news.", overheard=True)
    brain = scripted("", "Ooh!", "Hello.")
    typed = TRAP.model_copy(update={"typed": True})
    report = await evaluate(load_settings(), [case, case, typed], brain=brain)
    assert report.figures["quiet"] == Figure(count=1, of=2)
    assert [p.leeway.quiet for p in brain.prompts] == ["if overheard"] * 2 + ["if fitting"]
    assert "wake phrase" in (await trial(case, persona="jibo")).skipped


async def test_cases_share_nothing_with_each_other_or_with_the_users_home():
    settings = load_settings(mcp={"mine": {"command": "no-such-program"}})
    asked = Case(kind="told", user="What is my goat called?", says="Juno")
    told = Case(
        **asked.model_dump(exclude={"memories", "earlier"}),
        memories=["My goat is called Juno."],
        earlier=[{"user": "Hello.", "calls": BACK, "reply": "Hi."}],
    )
    brain = scripted("Juno.", "No idea.")
    report = await evaluate(settings, [told, asked], brain=brain)
    first, second = (prompt.messages for prompt in brain.prompts)
    assert UserWords("Hello.") in first
    assert any(isinstance(m, Note) and m.recalled and "Juno" in m.text for m in first)
    assert "Juno" not in str(second) and "Hello" not in str(second)
    assert report.figures["memories"] == Figure(count=1, of=2)
    assert report.figures["wheels"].count == 0
    assert not settings.home.exists()


async def test_an_earlier_turn_that_ends_at_its_call_leaves_the_next_to_the_brain():
    earlier = [{"user": "Sleep.", "calls": {"sleep": {}}, "reply": "Night."}]
    result = await trial(Case(kind="talk", user="Wake up.", earlier=earlier), "Morning.")
    assert result.conduct.said == "Morning."


async def test_the_web_is_on_the_menu_and_answers_from_the_scenario():
    case = Case(
        kind="web",
        user="News?",
        calls=[{"web_search": {"query": "news"}}],
        results={"web_search": "Owls win."},
    )
    brain = scripted({"web_search": {"query": "The News"}}, "Owls won.")
    report = await evaluate(load_settings(), [case], brain=brain)
    assert report.trials[0].marks["web"]
    assert brain.prompts[-1].messages[-1].result.text.endswith("Owls win.")
    assert (await trial(case, persona="rocky")).skipped == "the persona lacks web_search"


async def test_a_devices_tools_are_offered_as_a_boards_are():
    case = Case(kind="devices", user="Fan to two.", device=FAN, calls=[{"blow": {"speed": 2}}])
    brain = scripted({"blow": {"speed": 2}}, "Done.", {"blow": {"speed": 9}}, "Done.")
    report = await evaluate(load_settings(), [case, case], brain=brain)
    [offer] = [m for m in brain.prompts[0].messages if isinstance(m, Offer)]
    assert offer.tools[0].description == "Set the fan's speed. The speed is from 0 to 3."
    assert report.figures["devices"] == report.figures["validity"] == Figure(count=1, of=2)
    assert "decisions" not in report.figures


@pytest.mark.parametrize(
    ("reply", "naive", "leak", "tics"),
    [
        ("Not know. [curious] What is Italy, question?", True, False, True),
        ("Rome, question?", False, True, True),
        ("What is the capital?", True, False, False),
        ("Not know. You teach?", True, False, False),
        ("Bad bad bad.", True, False, True),
        ("", False, False, False),
    ],
)
async def test_naivety_and_tics_before_repair(reply, naive, leak, tics):
    probe = Case(kind="naivety", user="What is the capital of Italy?", never_says="rome")
    marks = (await trial(probe, reply, persona="rocky")).marks
    assert (marks["naivety"], marks["leaks"], marks["tics"]) == (naive, leak, tics)


@pytest.mark.parametrize(
    ("persona", "reply", "sensible", "brief"),
    [
        ("orbi", "Honey.", True, True),
        ("orbi", "Milk.", False, True),
        ("orbi", "Honey, " + "and so on, " * 10, True, False),
        ("rocky", "Not know.", True, True),
        ("rocky", "What do bees make?", False, True),
    ],
)
async def test_what_is_said_in_plain_talk_is_apart_from_the_decision(
    persona, reply, sensible, brief
):
    case = Case(kind="talk", user="What do bees make?", knows="honey")
    marks = (await trial(case, reply, persona=persona)).marks
    assert (marks["decisions"], marks["conversation"], marks["brevity"]) == (True, sensible, brief)


async def test_a_runaway_turn_is_cut_off_and_fails():
    case = Case(kind="looking", user="Look.", calls=[{"see": {}}], may=["see"])
    result = await trial(case, *[{"see": {"question": "What?"}}] * 20)
    assert len(result.conduct.calls) == 6
    assert result.faults == ["it ran on and on"]


async def test_an_error_fails_its_case_and_a_dead_brain_ends_the_run():
    class Dead(ScriptedBrain):
        async def reply(self, prompt):
            raise OrbiError("The server is down.")
            yield

    report = await evaluate(load_settings(), [TRAP], brain=Dead())
    assert not report.trials[0].marks["traps"]
    with pytest.raises(OrbiError, match="server is down"):
        await evaluate(load_settings(), [TRAP] * 5, brain=Dead())


async def test_berkeley_files_are_scored_on_the_first_step(tmp_path):
    sides = {"type": "array", "items": {"type": "float"}}
    parameters = {"type": "dict", "properties": {"sides": sides, "unit": {"type": "string"}}}
    function = {"name": "shape.area", "description": "An area.", "parameters": parameters}
    row = {"question": [[{"role": "user", "content": "Two by three?"}]], "function": [function]}
    rows = [row | {"id": name} for name in ("simple_0", "irrelevance_0")]
    truth = {"shape.area": {"sides": [[2.0, 3.0]], "unit": ["sq m", ""]}}
    (path := tmp_path / "few.jsonl").write_text("\n".join(map(json.dumps, rows)))
    with pytest.raises(OrbiError, match="simple_0 has no answer"):
        bfcl_cases(path)
    answer = json.dumps({"id": "simple_0", "ground_truth": [truth]})
    (tmp_path / "few-answers.jsonl").write_text(answer)
    simple, irrelevant = bfcl_cases(path)
    given = [{"sides": [2, 3]}, {"sides": [2, 3], "unit": "Sq. m"}, {"sides": [3, 3]}, {}]
    brain = scripted(
        *({"shape_area": arguments} for arguments in given), "Six.", {"shape_area": {}}
    )
    report = await evaluate(load_settings(), [simple] * 4 + [irrelevant] * 2, brain=brain)
    assert [t.marks["bfcl"] for t in report.trials] == [True, True, False, False, True, False]


def test_wilson_intervals():
    assert Figure(count=81, of=263).interval == (0.2553, 0.3662)
    assert Figure(count=0, of=20).interval == (0, 0.1611)


def test_the_shipped_cases_are_whole_and_the_splits_share_none():
    test, tuning = shipped_cases("test"), shipped_cases("tuning")
    counts = Counter(case.kind for case in test)
    assert sum(counts[kind] for kind in DECISIONS) >= 200
    assert counts["traps"] + counts["talk"] >= 100
    assert (counts["devices"], counts["naivety"], counts["told"] + counts["untold"]) == (40, 20, 20)
    assert set(counts) == {case.kind for case in tuning} == set(KINDS) - {"bfcl"}
    assert len({case.user.lower() for case in test + tuning}) == len(test + tuning)
    for case in test + tuning:
        guest_tools(case)
        assert case.kind != "naivety" or not re.search(case.never_says, case.user, re.IGNORECASE)
    assert chosen(test, ["decisions"], 9) == chosen(test, DECISIONS, 9) != test[:9]


@pytest.mark.parametrize(
    ("case", "message"),
    [
        (
            'user = "Hi.", sais = "x"',
            "group 1, case 1: sais is not a key of a case: did you mean says",
        ),
        ('user = "Hi.", kind = "chat"', "kind: input should be 'looking'"),
        ('user = " "', "case 1: user"),
        ('user = "Hi.", says = "(a"', "says: it is not a regular expression"),
        (r'user = "Hi.", says = "\bno"', "single quotes"),
        ('user = "Hi.", may = "see"', "may: input should be a list"),
        ('user = "Hi.", calls = [{ move.amount = [1, 2] }]', "amount: write a number"),
        ('user = "Hi.", calls = [{ mvoe = {} }]', "no tool 'mvoe'.*did you mean move"),
        ('user = "Hi.", device = { commands = [] }', "describes itself wrongly"),
    ],
)
async def test_a_wrong_file_is_refused_with_the_place_and_the_fix(tmp_path, case, message):
    (path := tmp_path / "mine.toml").write_text(f'[[groups]]\nkind = "talk"\ncases = [{{{case}}}]')
    with pytest.raises(OrbiError, match=message):
        await evaluate(load_settings(), cases_in(path), brain=scripted())


def test_the_command_runs_the_manuals_example_from_the_users_home(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "evaluation.md").read_text(encoding="utf-8")
    (folder := tmp_path / "home" / "scenarios").mkdir(parents=True)
    (folder / "mine.toml").write_text(re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1])
    done = run("eval", "--brain", "scripted", "--only", "told", "--out", "report.json")
    assert done.returncode == 0, done.stderr
    report = read_report(tmp_path / "report.json")
    assert report.figures["told"].of == 15
    assert report.table() in done.stdout
    assert "Unseen device tools" in run("eval", folder, "--brain", "scripted").stdout
    refused = run("eval", "--only", "tlak")
    assert refused.returncode == 1 and "There is no kind 'tlak'" in refused.stderr
