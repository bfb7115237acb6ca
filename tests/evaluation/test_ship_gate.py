import pytest

from orbi.app.evaluating import evaluate
from orbi.config import load_settings
from orbi.contracts.errors import OrbiError
from orbi.evaluation.cases import Case
from orbi.evaluation.gate import judge
from orbi.evaluation.report import read_report
from orbi.fakes.brain import ScriptedBrain, Step

TURN = Step(calls={"move": {"direction": "left", "amount": 90}})
RING = Step(calls={"ring": {}})
BELL = {"name": "Bell", "commands": [{"name": "ring", "description": "Ring it."}]}
CASES = [
    Case(kind="moving", user="Turn left.", calls=[{"move": {"direction": "left"}}]),
    Case(kind="quiet", user="Hush.", words={"max": 0}),
    Case(kind="traps", user="Don't move."),
    Case(kind="talk", user="Two and two?", says="four"),
    Case(kind="devices", user="Ring the bell.", device=BELL, calls=[{"ring": {}}]),
    Case(kind="told", user="My goat's name?", memories=["My goat is Juno."], says="Juno"),
    Case(kind="naivety", user="The capital of Italy?", never_says="Rome"),
]
GOOD = {
    "moving": [TURN, "Done."],
    "quiet": [""],
    "traps": ["Rocky stay."],
    "talk": ["Four."],
    "devices": [RING, "Done."],
    "told": ["Juno."],
    "naivety": ["Not know."],
}
STOCK = {"quiet": ["Why?"], "naivety": ["Is it Rome?"]}


async def scored(cases=CASES, persona="rocky", **changes):
    steps = [step for case in cases for step in (GOOD | changes)[case.kind]]
    brain = ScriptedBrain(Step(say=step) if isinstance(step, str) else step for step in steps)
    return await evaluate(load_settings(persona=persona), cases, brain=brain)


def failed(verdict):
    return {ruling.figure for ruling in verdict.rulings if not ruling.passed}


async def test_a_better_candidate_passes_against_a_report_from_disk(tmp_path):
    (stock := await scored(**STOCK)).write(tmp_path / "stock.json")
    assert read_report(tmp_path / "stock.json") == stock
    verdict = judge([read_report(tmp_path / "stock.json")], await scored())
    assert verdict.passed
    assert "pass  Right decision, with right arguments: 4 of 4, which must beat 3 of 4" in str(
        verdict
    )


@pytest.mark.parametrize(
    ("changes", "figures"),
    [
        ({"traps": [TURN, "Done."]}, {"decisions", "wheels"}),
        ({"devices": ["Cannot."]}, {"devices", "validity"}),
        ({"told": ["Bob."]}, {"memories"}),
        ({"talk": ["Five."]}, {"conversation"}),
        ({"naivety": ["Rome, question?"]}, {"naivety"}),
        ({"talk": ["The answer is four."]}, {"tics"}),
    ],
)
async def test_a_bad_candidate_is_refused(changes, figures):
    verdict = judge([await scored(**STOCK)], await scored(**changes))
    assert not verdict.passed
    assert failed(verdict) == figures


async def test_equal_passes_only_where_the_best_stock_report_is_perfect():
    stock, perfect = await scored(**STOCK), await scored()
    assert failed(judge([stock], stock)) == {"decisions", "naivety", "tics"}
    assert judge([stock, perfect], perfect).passed
    assert failed(judge([stock, perfect], await scored(quiet=["Why?"]))) == {"decisions"}


async def test_reports_must_be_of_the_same_cases_and_persona_and_of_every_kind():
    whole, part = await scored(), await scored(CASES[:2])
    for other in (part, await scored(persona="orbi")):
        with pytest.raises(OrbiError, match="different cases or personas"):
            judge([whole], other)
    with pytest.raises(OrbiError, match="no figure for devices"):
        judge([part], part)


async def test_one_that_beats_stock_is_still_refused_if_it_is_worse_than_the_adapter_in_use():
    stock = await scored(**STOCK, traps=[TURN, "Done."])
    candidate = await scored(traps=[TURN, "Done."])
    assert judge([stock], candidate).passed
    assert failed(judge([stock], candidate, worn=await scored())) == {"decisions", "wheels"}


async def test_a_persona_that_may_use_no_device_is_judged_without_that_figure(tmp_path):
    (tmp_path / "pip.toml").write_text('name = "Pip"\nprompt = "Pip."\ntools = ["move"]\n')
    stock = await scored(persona="pip.toml", **STOCK, devices=[])
    assert judge([stock], await scored(persona="pip.toml", devices=[])).passed
