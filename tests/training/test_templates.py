import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orbi.training.templates import Filling

SLOTS = {
    "fruit": ["pear", "plum", "fig"],
    "pet": [{"kind": "cat", "says": "miaow"}, {"kind": "dog", "says": "woof"}],
    "loop": ["{loop}"],
}


def fillings(template):
    return {Filling(SLOTS, random.Random(seed)).of(template) for seed in range(80)}


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("{a|b{c|}} | {1..2}", {f"{x} | {n}" for x in ("a", "b", "bc") for n in (1, 2)}),
        ("{fruit}={fruit}", {"pear=pear", "plum=plum", "fig=fig"}),
        ("{pet.kind} {pet.says} {pet#2.kind}", {"cat miaow dog", "dog woof cat"}),
        ("{n=3..4} and {n}", {"3 and 3", "4 and 4"}),
        ("{{w=up}|{w=down}}, {w}", {"up, up", "down, down"}),
    ],
)
def test_a_template_gives_each_of_its_fillings_and_no_other(template, expected):
    assert fillings(template) == expected


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("{veg}", "no slot 'veg'"),
        ("{pet}", "fields"),
        ("{fruit.size}", "fields"),
        ("{a|b", "no partner"),
        ("{loop}", "holds itself"),
        ("{9..2}", "9..2"),
    ],
)
def test_a_wrong_template_is_refused_with_its_cause(template, cause):
    with pytest.raises(ValueError, match=cause):
        fillings(template)


@given(st.text("{}|=.#12ab", max_size=24))
def test_any_text_is_filled_in_or_refused(template):
    try:
        filled = Filling({"a": ["x"]}, random.Random(0)).of(template)
    except ValueError:
        assert {"{", "}"} & set(template)
    else:
        assert not {"{", "}"} & set(filled)
