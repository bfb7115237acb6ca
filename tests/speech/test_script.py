import pytest
from hypothesis import given
from hypothesis import strategies as st

from orbi.contracts.cues import Repertoire
from orbi.contracts.persona import Tics
from orbi.speech.script import StreamedScript

CASES = {
    "## Plan\n- **Boil** water\n- _Add_ tea\n1. Wait": "Plan Boil water Add tea Wait",
    "Great 🎉👍🏽 job! 🇳🇴 ❤️": "Great job!",
    "See [the docs](https://example.org/a_(b)) or https://www.example.org/x?y=1.": (
        "See the docs or example.org."
    ),
    r"So \(\frac{1}{2} \times x^2\) and $a^{2}$ and $$3 \div 4$$.": (
        "So 1 over 2 times x squared and a squared and 3 divided by 4."
    ),
    "Pay $5 or $1.50, and 2 * 3 < 7.": "Pay 5 dollars or 1.50 dollars, and 2 times 3 < 7.",
    "<think>Hmm. They want 4.</think>Four.": "Four.",
    "Four.<thinking>\nnever closed. Really.": "Four.",
    'Sure.<tool_call>{"name": "move"}</tool_call> Done.': "Sure. Done.",
    'Sure. {"name": "move", "arguments": {"amount": 5}} Done.': "Sure. Done.",
    'Sure. {"name": "move", "argu': "Sure.",
    '[TOOL_REQUEST]{"name": "see"}[END_TOOL_REQUEST]Looking.': "Looking.",
    'Coming. move("forward", 50) Then I move on (slowly).': "Coming. Then I move on (slowly).",
    "Run this:\n```python\nprint(1)\n```\nOr `ls`.": "Run this: Or ls.",
    "A <b>bold</b> move<|im_end|>": "A bold move",
    "| a | b |\n|---|---|\n| 1 | 2 |": "a b 1 2",
    "It was 1969 - a great year": "It was 1969, a great year",
    "If a<b then b>a, see <https://example.org>.": "If a<b then b>a, see example.org.",
    "...": "",
    "4.": "4.",
    "12. That is a dozen.": "12. That is a dozen.",
    "$5, not $1,200 or $3 million.": "5 dollars, not 1,200 dollars or 3 million dollars.",
    "10 - 4 is 6, and 10 / 2 is 5": "10 minus 4 is 6, and 10 divided by 2 is 5",
}


def chunks(pieces, hurry=False):
    script, taken = StreamedScript(["move", "see"], Repertoire(), Tics()), []
    for piece in [*pieces, None]:
        whole = script.close() if piece is None else script.write(piece)
        while chunk := script.take(hurry):
            taken.append(chunk.text)
    assert whole == " ".join(taken)
    return taken


@pytest.mark.parametrize(("written", "spoken"), CASES.items())
def test_only_plain_words_are_voiced_wherever_the_stream_is_split(written, spoken):
    assert " ".join(chunks(written)) == spoken
    for cut in range(len(written)):
        assert " ".join(chunks([written[:cut], written[cut:]])) == spoken


@given(st.lists(st.sampled_from([*CASES, *'<>[]{}()$\\`"* \n', "think", "move"]), max_size=8))
def test_any_mixture_reads_the_same_whole_as_a_character_at_a_time(parts):
    text = "".join(parts)
    assert chunks([text]) == chunks(text)


@pytest.mark.parametrize("hurry", [False, True])
def test_numbers_and_abbreviations_are_not_split(hurry):
    text = "Dr. Oak measured 3.75 volts at 9 a.m. today."
    taken = chunks(text, hurry)
    assert " ".join(taken) == text
    assert not any(chunk.endswith(("Dr.", "3.", "3.75", "9", "a.", "a.m.")) for chunk in taken)
    assert hurry or len(taken) == 1


def test_sentences_are_chunks_and_a_hurried_cut_prefers_a_comma():
    assert chunks(['Hi! "Is it you?" It is.']) == ["Hi!", '"Is it you?"', "It is."]
    assert chunks(["If you like, we can go "], hurry=True) == ["If you like,", "we can go"]


def test_a_sentence_without_end_is_still_voiced_in_bounded_chunks():
    assert max(len(chunk.split()) for chunk in chunks(["word "] * 200)) == 30
