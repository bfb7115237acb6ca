import numpy as np

from orbi.contracts.audio import to_pcm
from orbi.contracts.cues import Cue
from orbi.contracts.persona import Effects
from orbi.contracts.stage import Clause, Played
from orbi.stage.mixer import Mixer


def clause(generation, index, level, count=1000):
    return Clause(generation, index, "word", to_pcm(np.full(count, level, np.float32)))


def test_clauses_play_back_to_back_and_report_their_ends():
    mixer = Mixer(Effects(), {})
    mixer.add(clause(0, 0, 0.25))
    mixer.add(clause(0, 1, 0.5))
    frames = [mixer.frame(300) for _ in range(8)]
    audio = np.concatenate([frame.samples for frame in frames])
    assert audio.tolist() == [0.25] * 1000 + [0.5] * 1000 + [0] * 400
    ends = [played for frame in frames for played in frame.progress if played.fraction == 1]
    assert ends == [Played(0, 0, 1), Played(0, 1, 1)]


def test_a_stale_generation_is_dropped_whether_queued_or_late():
    mixer = Mixer(Effects(), {})
    mixer.add(clause(0, 0, 0.25))
    mixer.frame(100)
    mixer.stop(1)
    mixer.add(clause(0, 1, 0.25))
    mixer.add(clause(1, 0, 0.5))
    assert mixer.frame(1200).samples.tolist() == [0.5] * 1000 + [0] * 200


def test_ducking_fades_out_and_keeps_the_place():
    mixer = Mixer(Effects(), {})
    mixer.add(clause(0, 0, 0.5))
    mixer.frame(200)
    mixer.duck(True)
    frame = mixer.frame(200)
    fading, [played] = frame.samples, frame.progress
    assert (fading[0], fading[-1], played.fraction) == (0.5, 0, 0.4)
    assert not mixer.frame(5000).samples.any()
    mixer.duck(False)
    assert mixer.frame(600).progress == [Played(0, 0, 1)]


def test_a_cues_sound_joins_the_voice_at_its_word_and_the_sum_is_clipped():
    mixer = Mixer(Effects(), {"blip": np.full(50, 0.75, np.float32)})
    cues = Cue("pause", "0.01"), Cue("sound", "blip")
    mixer.add(Clause(0, 0, "word", to_pcm(np.full(100, 0.5, np.float32)), cues))
    frame = mixer.frame(400)
    assert frame.cues == [(240, cues[1])]
    assert not frame.samples[:240].any()
    assert ((frame.samples[240:290] > 0.95) & (frame.samples[240:290] < 1)).all()
    assert (frame.samples[290:340] == 0.5).all()
