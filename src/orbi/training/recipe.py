"""What is trained, and what each step of it reports."""

from dataclasses import dataclass
from pathlib import Path

CHECKPOINT_STEPS = 20


@dataclass(frozen=True)
class Recipe:
    base: Path | str
    """A GGUF file, or a Hugging Face repository, which is loaded in 4 bits on CUDA."""
    steps: int
    rank: int = 8
    trained_share: float = 2 / 3
    """Of the layers, from the top. The rest need no backward pass, and cost a reply nothing."""
    learning_rate: float = 6e-4

    @property
    def alpha(self) -> int:
        return 2 * self.rank


@dataclass(frozen=True)
class Step:
    number: int
    loss: float
    right_decisions: float
    """The share of first tokens that it had right, before it learned from them."""
    tokens: int
    seconds: float
