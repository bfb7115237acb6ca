import pytest
from hypothesis import given
from hypothesis import strategies as st

from orbi.brains.compact import CompactDialect
from orbi.brains.native import NativeDialect
from orbi.contracts.brain import Prompt
from orbi.contracts.cues import Cue, Repertoire
from orbi.contracts.persona import Example, Persona, Tics
from orbi.speech.script import StreamedScript

NAMES = {"emote": ["happy", "jazz-hands"], "dance": ["", "silly"], "sound": ["blip", "happy"]}
NAMES |= {"emoji": ["pizza"], "pause": [""]}
PLAYS = Repertoire(tuple(Cue(kind, name) for kind in NAMES for name in NAMES[kind]))
SAME = {
    "[happy]": ["[Happy]", "<anim cat='happy' nonBlocking='true'/>", '<ANIM cat="happy" />'],
    "[jazz-hands]": ["[jazz hands]", "[jazz_hands]"],
    "[dance silly]": ["[silly dance]", "<anim cat='dance' filter='music, rom-silly'/>"],
    "[dance]": ["[dance tango]", "<anim cat='dance' filter='!music, rom-twerk'/>"],
    "[sound blip]": ["[blip]", "[sfx: blip]", "<sfx cat='blip'/>"],
    "[sound happy]": ["<ssa cat=‘happy’/>"],
    "[emoji pizza]": ["<anim cat='emoji' filter='!hf, pizza'/>"],
    "[pause 0.5]": [
        "[pause]",
        "<break size='0.5'/>",
        "<break time='500ms'/>",
        "<break size='nan'/>",
    ],
    "[pause 3]": ["[pause 9999]"],
}
DROPPED = [
    "[angry]", "[laughs softly]", "[12]", "<anim cat='angry'/>", "<anim/>", "<sfx cat='nope'/>",
    "<anim cat='happy'", "<anim cat='happy' nonBlocking='true'/", "<anim cat='hap", "[happy",
    "</anim>", "<pitch mult='2'>", "<marquee>", "[dance silly", "[pause 0.5", "[emoji pizza",
]  # fmt: skip
ROCKY = Tics(
    phrases={"the": "", "a": "", "thank you": "thank", "as an AI": "", "amazing": "wow wow wow"},
    question="question",
    thrice="jazz-hands",
)


def read(pieces, tics=Tics(), hurry=False):  # noqa: B008
    script, parts = StreamedScript([], PLAYS, tics), []
    for piece in [*pieces, None]:
        whole = script.close() if piece is None else script.write(piece)
        while chunk := script.take(hurry):
            parts += [*map(str, chunk.cues), chunk.text]
    assert whole == " ".join(parts).strip()
    return whole


def assert_reads(written, expected, **options):
    assert read(written, **options) == expected
    for cut in range(len(written) + 1):
        assert read([written[:cut], written[cut:]], **options) == expected


@pytest.mark.parametrize(("cue", "spelt"), [(c, s) for c in SAME for s in (c, *SAME[c])])
def test_every_spelling_gives_the_same_cue_wherever_the_stream_is_split(cue, spelt):
    assert_reads(f"{spelt}Well, I am{spelt} glad. {spelt}", f"{cue} Well, I am {cue} glad. {cue}")


@pytest.mark.parametrize("tag", DROPPED)
def test_an_unknown_or_broken_tag_is_never_voiced(tag):
    assert_reads(f"Hello. {tag} Nice day.", "Hello. Nice day.")
    assert_reads(f"Hello. {tag}", "Hello.")


def test_a_tag_that_wraps_words_keeps_them_and_a_cue_keeps_its_attributes():
    script = StreamedScript([], PLAYS, Tics())
    script.write("<anim cat='happy' loop='0'>Good day</anim>.")
    script.close()
    chunk = script.take(hurry=False)
    assert (chunk.text, dict(chunk.cues[0].attributes)["loop"]) == ("Good day.", "0")


PARTS = [*SAME, *DROPPED, *(s for spellings in SAME.values() for s in spellings)]


@given(st.lists(st.sampled_from([*PARTS, *"<>[]()'=/ \n.?", "the ", "thank ", "go "]), max_size=9))
def test_any_mixture_reads_the_same_whole_as_a_character_at_a_time(parts):
    text = "".join(parts)
    assert read([text], ROCKY) == read(text, ROCKY)
    read(text, ROCKY, hurry=True)


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("The sun is a star.", "Sun is star."),
        ("Is it the moon? Thank you!", "Is it moon, question? Thank!"),
        ("As an AI, I like vitamin A.", "I like vitamin A."),
        ("Thank goodness.", "Thank goodness."),
        ("That is amazing! Go on.", "That is wow wow wow! [jazz-hands] Go on."),
    ],
)
def test_tics_follow_the_table_and_leave_their_own_output_alone(written, spoken):
    assert_reads(written, spoken, tics=ROCKY)
    assert read([spoken], ROCKY) == spoken


@pytest.mark.parametrize("dialect", [CompactDialect(), NativeDialect()])
def test_a_prompt_teaches_only_what_the_body_can_play(dialect):
    persona = Persona(name="T", prompt="", examples=[Example(user="Hi.", reply="Oh. [sad]")])
    taught = str(dialect.request(Prompt(persona, (), repertoire=PLAYS)))
    assert ("happy" in taught, "[dance]" in taught, "[sad]" in taught) == (True, True, False)
    assert "happy" not in str(dialect.request(Prompt(persona, ())))


def test_on_a_body_that_speaks_esml_only_a_large_brain_gets_the_reference():
    esml = Repertoire((*PLAYS.cues, Cue("voice", "pitch")), speaks_esml=True)
    prompt = Prompt(Persona(name="T", prompt=""), (), repertoire=esml)
    large = str(NativeDialect().request(prompt))
    assert all(tag in large for tag in ("<anim", "<ssa", "<sfx", "<break", "<pitch", "pizza"))
    assert "<anim" not in str(CompactDialect().request(prompt))
