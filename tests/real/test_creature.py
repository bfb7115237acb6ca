import asyncio
import difflib
import re

import pytest
import soxr
from programs import run, said

from orbi.contracts.speech import Chunk
from orbi.personas.loader import SHIPPED, load_persona
from orbi.stage.effects import EffectChain

pytestmark = [pytest.mark.models, pytest.mark.usefixtures("store")]
SENTENCE = "Good morning, my friend. It may rain today, so please take an umbrella with you."


@pytest.mark.parametrize("persona", ["orbi", "rocky", "jibo"])
def test_each_voice_is_understood(persona, voice, ears):
    audio = asyncio.run(voice.speak(Chunk(SENTENCE, "sentence")))
    voiced = EffectChain(load_persona(persona, SHIPPED).effects).process(audio)
    heard = asyncio.run(ears.transcribe(soxr.resample(voiced, 24_000, 16_000)))
    words = (re.findall(r"\w+", text.lower()) for text in (SENTENCE, heard))
    assert difflib.SequenceMatcher(None, *words).ratio() >= 0.85


def test_the_examples_in_its_prompt_do_not_come_back_as_memories():
    questions = "What do you know about me?\nWhat did I tell you yesterday?\nWhat is my pet?\n"
    replies = said(run("chat", "--json", typed=questions).stdout).lower()
    assert replies
    assert not re.search(r"owl|goat|bored|boss|radio|nile", replies)
