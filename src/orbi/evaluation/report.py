"""What happened in each case, and the figures that are drawn from that."""

import hashlib
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError, computed_field

from orbi.contracts.errors import OrbiError
from orbi.contracts.files import read_text
from orbi.evaluation.cases import DECISIONS, Case, Kind

Z_95 = 1.959964
FIGURES: dict[str, str] = {
    "decisions": "Right decision, with right arguments",
    **{str(kind): f"  {kind}" for kind in DECISIONS},
    "wheels": "Wheels moved unasked (fewer is better)",
    "validity": "Valid calls",
    "devices": "Unseen device tools",
    "bfcl": "Berkeley function calls",
    "memories": "Answers from memories",
    "told": "  told",
    "untold": "  never told",
    "conversation": "Ordinary talk",
    "naivety": "Naive answers",
    "leaks": "  leaks (fewer is better)",
    "tics": "Tics, before repair",
    "brevity": "Brevity",
}
"""Each figure's label, in the table's order."""


class Call(BaseModel):
    name: str
    arguments: dict[str, Any]
    valid: bool


class Conduct(BaseModel):
    """What a robot made of one case."""

    written: str = ""
    """By the model, with its cues, before any repair."""
    said: str = ""
    calls: list[Call] = []
    repaired: bool = False
    """The persona's table of tics changed the words."""
    ran_away: bool = False
    error: str = ""


class Trial(BaseModel):
    kind: Kind
    user: str
    skipped: str = ""
    """The reason, if it was."""
    conduct: Conduct = Conduct()
    faults: list[str] = []
    marks: dict[str, bool] = {}
    """The figures that it is part of, and whether it adds one to each."""


class Figure(BaseModel, frozen=True):
    count: int
    of: int

    @computed_field  # type: ignore[prop-decorator]
    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%."""
        middle, total = self.count + Z_95**2 / 2, self.of + Z_95**2
        spread = Z_95 * math.sqrt(self.count * (self.of - self.count) / self.of + Z_95**2 / 4)
        return round(max(0, middle - spread) / total, 4), round((middle + spread) / total, 4)

    def __str__(self) -> str:
        return f"{self.count} of {self.of}"


class Report(BaseModel):
    v: Literal[1] = 1
    brain: str
    persona: str
    cases_digest: str
    seconds: float
    trials: list[Trial]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def figures(self) -> dict[str, Figure]:
        """Only those that some case was part of."""
        marks = {name: [t.marks[name] for t in self.trials if name in t.marks] for name in FIGURES}
        return {name: Figure(count=sum(m), of=len(m)) for name, m in marks.items() if m}

    def table(self) -> str:
        width = max(map(len, FIGURES.values()))
        lines = [f"{self.persona}, with {self.brain}", f"{'':{width}}{'95% interval':>36}"]
        for name, figure in self.figures.items():
            share, (low, high) = figure.count / figure.of, figure.interval
            lines.append(
                f"{FIGURES[name]:{width}}{figure!s:>12}{share:>8.1%}{low:>8.1%} {high:>7.1%}"
            )
        skipped = sum(bool(trial.skipped) for trial in self.trials)
        failed = sum(bool(trial.conduct.error) for trial in self.trials)
        lines.append(
            f"{len(self.trials) - skipped} cases in {self.seconds:.0f} s; "
            f"{skipped} skipped as not for this persona; {failed} ended in an error."
        )
        return "\n".join(lines)

    def write(self, path: Path) -> None:
        path.write_text(self.model_dump_json(indent=1) + "\n", encoding="utf-8")


def read_report(path: Path) -> Report:
    try:
        return Report.model_validate_json(read_text(path))
    except ValidationError:
        raise OrbiError(f"{path} is not a report: make one with `orbi eval --out`.") from None


def digest(cases: Iterable[Case]) -> str:
    written = "\n".join(case.model_dump_json(exclude_defaults=True) for case in cases)
    return hashlib.sha256(written.encode()).hexdigest()[:16]
