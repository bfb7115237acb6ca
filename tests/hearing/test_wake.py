import pytest

from orbi.hearing.wake import mentions


@pytest.mark.parametrize("text", ["Hey Jibo!", "hey, Gibbo, dance", "Um, hey Jee-bo.", "HeyJibo"])
def test_the_phrase_is_found_however_it_is_spelt(text):
    assert mentions(text, "Hey Jibo")


@pytest.mark.parametrize("text", ["Hey Jim.", "Hey, good job.", "Jibo is a robot.", "They gave up"])
def test_other_words_are_not_the_phrase(text):
    assert not mentions(text, "Hey Jibo")
