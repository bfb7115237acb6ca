from orbi.contracts.stage import Pause, SpeechAudio, SpeechStarted
from orbi.stage.gate import HANGOVER_FRAMES, PRE_ROLL_FRAMES, SpeechGate


def feed(probabilities):
    gate = SpeechGate()
    return [m for n, p in enumerate(probabilities) for m in gate.feed(bytes([n, 0]), p)]


def test_a_voice_comes_with_its_pre_roll_and_hangover_and_nothing_else():
    messages = feed([0] * 50 + [0.9] * 5 + [0.9, 0.2, 0.9, 0.2, 0.9] + [0] * 50)
    frames = list(b"".join(m.pcm for m in messages if isinstance(m, SpeechAudio))[::2])
    assert frames == list(range(50 - PRE_ROLL_FRAMES, 60 + HANGOVER_FRAMES))
    assert [type(m) for m in messages if type(m) is not SpeechAudio] == [SpeechStarted, Pause]


def test_a_click_is_no_voice():
    assert feed([0, 0.9, 0, 0.9, 0, 0.4, 0.4]) == []
