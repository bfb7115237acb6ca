import json
import random
import re
import tomllib
from itertools import islice
from pathlib import Path

import pytest
from jsonschema import validate

from orbi.app.curriculum import curriculum
from orbi.app.robot import open_robot
from orbi.app.wiring import Wiring
from orbi.bodies.tape import Tape
from orbi.brains.head_words import in_words
from orbi.config import load_settings
from orbi.contracts.brain import Prompt
from orbi.contracts.events import Events
from orbi.contracts.persona import Persona, Tics
from orbi.contracts.tools import parameter_names
from orbi.evaluation.cases import shipped_cases
from orbi.training.seed_data import check_form, shipped_cast, shipped_data
from orbi.training.templates import Filling

BENCH = Path(__file__).parents[2] / "bench"


@pytest.fixture(scope="module")
def sittings():
    return list(islice(curriculum(), 150))


@pytest.fixture
async def real_tools(tmp_path):
    (tmp_path / "all.toml").write_text('name = "A"\nprompt = "A."\n[curiosity]\n')
    fakes = {"brain": "scripted", "ears": "fake", "voice": "fake"}
    settings = load_settings(persona="all.toml", searxng_url="http://search.invalid", **fakes)
    async with open_robot(settings, Events(), Wiring(sound=Tape(records=False))) as robot:
        return {tool.name: tool for tool in in_words(Prompt(None, robot.tools.specs)).tools}


def bare(words):
    return re.sub(r"\W+", " ", words.lower()).strip()


def test_the_menu_that_it_learns_is_the_robots_own(real_tools):
    taught = [
        entry.spec(entry.names[0], entry.descriptions[0]).menu_line
        for entry in shipped_cast().tools.values()
    ]
    assert taught == [tool.menu_line for tool in real_tools.values()]


def test_every_template_is_well_formed_and_its_calls_fit_the_real_tools(real_tools):
    data, chance, called = shipped_data(), random.Random(0), set()
    for group in data.groups.values():
        for template in group.turns:
            turn = Filling({**data.slots, "name": ["Orbi"]}, chance).of(template)
            check_form(turn)
            for name, written in re.findall(r' -> (?:".*" )?(\w+)\((.*)\)$', turn, re.MULTILINE):
                values = json.loads(f"[{written}]")
                if name in real_tools and "New action" not in turn:
                    schema = real_tools[name].parameters
                    validate(dict(zip(parameter_names(schema), values, strict=False)), schema)
                    assert name in group.needs
                    called.add(name)
    assert called == real_tools.keys() - {"wonder"}


def test_only_what_is_on_the_menu_or_was_offered_is_called(sittings):
    for sitting in sittings:
        for text in sitting.conversations:
            known = re.findall(r"^(?:New action: )?([\w-]+)\(", sitting.opening + text, re.M)
            assert set(re.findall(r" -> ([\w-]+)\(", text)) <= set(known)


def test_menus_vary_in_names_and_in_order(sittings):
    menus = [re.findall(r"^(\w+)\(", sitting.opening, re.MULTILINE) for sitting in sittings]
    assert {"move", "drive", "wheels"} <= {name for menu in menus for name in menu}
    assert len({menu[0] for menu in menus}) > 10


def test_nothing_that_is_scored_or_benchmarked_is_trained_on(sittings):
    told = tomllib.loads((BENCH / "told.toml").read_text())
    addressing = tomllib.loads((BENCH / "addressing.toml").read_text())["test"]
    asked = [case.user for case in shipped_cases("test")]
    asked += [words for row in told["told"] for words in row[:2]] + told["untold"]
    asked += addressing["meant"] + addressing["other"]
    text = "\n".join(one for sitting in sittings for one in sitting.conversations)
    trained = set(map(bare, re.findall(r"^User: (.*?)(?: -> |$)", text, re.MULTILINE)))
    assert len(trained) > 3000
    assert trained.isdisjoint(map(bare, asked))


def test_the_stream_is_the_same_each_time(sittings):
    assert list(islice(curriculum(), 5)) == sittings[:5]


def test_a_voice_replaces_groups_and_slots_and_the_personas_tics_and_tools_hold(tmp_path):
    (voice := tmp_path / "voice.toml").write_text(
        """
        slots.done = ["Hello, it be done."]
        groups.chat = { weight = 50, turns = ['User: Nice day. -> "Aye, that it be. [happy]"'] }
        """
    )
    pirate = Persona(
        name="Flint",
        prompt="You are a pirate.",
        without_tools=("see",),
        cues=(),
        tics=Tics(phrases={"hello": "ahoy"}),
    )
    dealt = list(islice(curriculum(pirate, voice), 10))
    text = "".join(one for sitting in dealt for one in sitting.conversations)
    assert all(sitting.opening.startswith("You are a pirate.") for sitting in dealt)
    assert '-> "Aye, that it be."' in text
    assert '-> "Ahoy, it be done."' in text
    assert "see(" not in text
    assert "[happy]" not in text
