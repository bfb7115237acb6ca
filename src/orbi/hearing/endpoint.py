"""How much silence ends a turn, judged by the words and by how the voice ended."""

import math
from dataclasses import dataclass

import numpy as np

from orbi.contracts.audio import HEARING_RATE, Samples, levels

UNFINISHED_PROBABILITY = 0.01
FINISHED_LOG_ODDS = 0.4
LIKELY_LOG_ODDS = -0.9
WORDLESS_SECONDS = 0.4
FADE_STEP = HEARING_RATE * 16 // 1000
FADE_STEPS = 8
AUDIBLE_SHARE = 1 / 20


@dataclass(frozen=True)
class Patience:
    """Seconds of silence. The turn ends between the two, as soon as a reply is ready."""

    least: float
    most: float


FINISHED = Patience(0.45, 1.0)
LIKELY = Patience(0.85, 1.0)
DOUBTFUL = Patience(1.0, 1.0)
UNFINISHED = Patience(1.3, 1.3)
UNJUDGED = Patience(0.7, 1.0)


def fade_decibels(voice: Samples) -> float:
    """Return how far a voice had sunk in its last eighth of a second.

    It dies away at the end of a sentence, and breaks off at full strength inside one.
    """
    level = levels(voice, FADE_STEP)
    usual = np.percentile(level, 90) if len(level) else 0
    if not usual:
        return 0
    end = np.flatnonzero(level > AUDIBLE_SHARE * usual)[-1] + 1
    return 20 * math.log10(usual / level[:end][-FADE_STEPS:].mean())


def patience(end_probability: float | None, fade: float) -> Patience:
    """Choose by a model's judgement of whether the sentence is over, where there is one."""
    if end_probability is None:
        return UNJUDGED
    if end_probability < UNFINISHED_PROBABILITY:
        return UNFINISHED
    words = min(end_probability, 0.99)
    # A logistic fit to read sentences, whole and cut between two words. The fade is bounded so
    # that it cannot outweigh words that are plainly finished or plainly not.
    log_odds = 0.5 * math.log(words / (1 - words)) + 0.35 * (min(max(fade, 3), 13) - 8)
    if log_odds >= FINISHED_LOG_ODDS:
        return FINISHED
    return LIKELY if log_odds >= LIKELY_LOG_ODDS else DOUBTFUL
