import numpy as np

from orbi.contracts.audio import to_pcm
from orbi.contracts.stage import Clause, Played
from orbi.stage.mixer import Mixer


def clause(generation, index, level, count=1000):
    return Clause(generation, index, "word", to_pcm(np.full(count, level, np.float32)))


def test_clauses_play_back_to_back_and_report_their_ends():
    mixer = Mixer()
    mixer.add(clause(0, 0, 0.25))
    mixer.add(clause(0, 1, 0.5))
    frames = [mixer.frame(300) for _ in range(8)]
    audio = np.concatenate([samples for samples, _ in frames])
    assert audio.tolist() == [0.25] * 1000 + [0.5] * 1000 + [0] * 400
    ends = [played for _, progress in frames for played in progress if played.fraction == 1]
    assert ends == [Played(0, 0, 1), Played(0, 1, 1)]


def test_a_stale_generation_is_dropped_whether_queued_or_late():
    mixer = Mixer()
    mixer.add(clause(0, 0, 0.25))
    mixer.frame(100)
    mixer.stop(1)
    mixer.add(clause(0, 1, 0.25))
    mixer.add(clause(1, 0, 0.5))
    assert mixer.frame(1200)[0].tolist() == [0.5] * 1000 + [0] * 200


def test_ducking_fades_out_and_keeps_the_place():
    mixer = Mixer()
    mixer.add(clause(0, 0, 0.5))
    mixer.frame(200)
    mixer.duck(True)
    fading, [played] = mixer.frame(200)
    assert (fading[0], fading[-1], played.fraction) == (0.5, 0, 0.4)
    assert not mixer.frame(5000)[0].any()
    mixer.duck(False)
    assert mixer.frame(600)[1] == [Played(0, 0, 1)]
