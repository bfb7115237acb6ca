"""How much silence ends a turn."""

from dataclasses import dataclass

FINISHED_PROBABILITY = 0.08
DOUBTFUL_PROBABILITY = 0.01
WORDLESS_SECONDS = 0.4


@dataclass(frozen=True)
class Patience:
    """Seconds of silence. The turn ends between the two, as soon as a reply is ready."""

    least: float
    most: float


FINISHED = Patience(0.6, 1.0)
"""People pause for half a second inside a sentence, and until a reply is ready waiting is free."""
DOUBTFUL = Patience(1.0, 1.0)
UNFINISHED = Patience(1.3, 1.3)


def patience(end_probability: float | None) -> Patience:
    """Choose by a model's judgement of whether the sentence is over, where there is one."""
    if end_probability is None:
        return Patience(0.7, 1.0)
    if end_probability >= FINISHED_PROBABILITY:
        return FINISHED
    return DOUBTFUL if end_probability >= DOUBTFUL_PROBABILITY else UNFINISHED
