import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orbi.contracts.persona import Effects, Layer
from orbi.stage.effects import EffectChain, soft_clip

RATE = 24_000
EVERYTHING = Effects(semitones=3, layers=[Layer(semitones=-12, gain=0.4)], ring_hertz=140)


def tone(hertz, seconds=1.2):
    return (0.4 * np.sin(2 * np.pi * hertz * np.arange(int(seconds * RATE)) / RATE)).astype("f4")


def spectrum(effects, hertz):
    """Amplitudes, one bin a hertz."""
    last_second = EffectChain(effects).process(tone(hertz))[-RATE:]
    return np.abs(np.fft.rfft(last_second * np.hanning(RATE))) * 4 / RATE


def test_ring_modulation_leaves_two_sidebands_and_no_carrier():
    bins = spectrum(Effects(ring_hertz=140), 1000)
    assert bins[860] == pytest.approx(bins[1140], rel=0.01)
    assert bins[860] > 0.25
    bins[857:864] = bins[1137:1144] = 0
    assert bins.max() < 0.001


def test_a_partly_wet_ring_keeps_some_of_the_voice():
    bins = spectrum(Effects(ring_hertz=140, ring_mix=0.5), 1000)
    assert bins[1000] == pytest.approx(2 * bins[1140], rel=0.01)


@pytest.mark.parametrize("hertz", [110, 440])
@pytest.mark.parametrize("semitones", [-12, -4, 3, 7, 12])
def test_the_pitch_shift_has_its_ratio_and_keeps_the_level(semitones, hertz):
    bins = spectrum(Effects(semitones=semitones), hertz)
    assert bins.argmax() == pytest.approx(hertz * 2 ** (semitones / 12), rel=0.01)
    assert bins.max() > 0.3


def test_layers_make_a_chord():
    bins = spectrum(Effects(layers=[Layer(semitones=7, gain=0.5)]), 200)
    assert bins[297:303].max() == pytest.approx(bins[200] / 2, rel=0.2)


@given(st.lists(st.integers(0, 4800), max_size=12))
def test_the_output_is_the_same_however_the_input_is_cut(cuts):
    voice = tone(130, 0.2) + np.random.default_rng(0).normal(0, 0.05, 4800).astype("f4")
    chain = EffectChain(EVERYTHING)
    pieces = [chain.process(piece) for piece in np.split(voice, sorted(cuts))]
    assert np.concatenate(pieces) == pytest.approx(EffectChain(EVERYTHING).process(voice), abs=1e-5)


def test_the_soft_clip_leaves_a_voice_alone_and_bounds_the_rest():
    samples = np.linspace(-5, 5, 1001, dtype="f4")
    clipped = soft_clip(samples)
    assert (clipped[abs(samples) <= 0.8] == samples[abs(samples) <= 0.8]).all()
    assert abs(clipped).max() <= 1 + 1e-6
    assert (np.diff(clipped) > -1e-6).all()
