"""The ship gate: whether a candidate may take the stock model's place."""

from collections.abc import Sequence
from dataclasses import dataclass

from orbi.contracts.errors import OrbiError
from orbi.evaluation.report import FIGURES, Figure, Report

MUST_BEAT = ("decisions", "naivety", "tics")
NO_WORSE = ("validity", "devices", "bfcl", "memories", "conversation", "wheels")
OPTIONAL = ("naivety", "tics", "bfcl")
"""These depend on the persona, or on a file from outside."""
FEWER_IS_BETTER = ("wheels",)


@dataclass(frozen=True)
class Ruling:
    figure: str
    stock: Figure
    """The best of the stock reports on this figure."""
    candidate: Figure

    @property
    def passed(self) -> bool:
        theirs, ours = (_misses(self.figure, one) for one in (self.stock, self.candidate))
        return ours < theirs if self.figure in MUST_BEAT and theirs else ours <= theirs

    def __str__(self) -> str:
        rule = "beat" if self.figure in MUST_BEAT else "be no worse than"
        return (
            f"{'pass' if self.passed else 'FAIL'}  {FIGURES[self.figure]}: "
            f"{self.candidate}, which must {rule} {self.stock}"
        )


@dataclass(frozen=True)
class Verdict:
    rulings: tuple[Ruling, ...]

    @property
    def passed(self) -> bool:
        return all(ruling.passed for ruling in self.rulings)

    def __str__(self) -> str:
        return "\n".join(map(str, self.rulings))


def judge(stock: Sequence[Report], candidate: Report) -> Verdict:
    """`stock` has a report for each way of prompting the stock model."""
    if not stock:
        raise OrbiError("The gate has nothing to compare with: evaluate the stock model.")
    if any(_basis(report) != _basis(candidate) for report in stock):
        raise OrbiError(
            "The reports were made on different cases or personas: evaluate each on the same."
        )
    figures, rulings = candidate.figures, []
    for name in (*MUST_BEAT, *NO_WORSE):
        if name in figures:
            rivals = [report.figures[name] for report in stock]
            misses = [_misses(name, rival) for rival in rivals]
            rulings.append(Ruling(name, rivals[misses.index(min(misses))], figures[name]))
        elif name not in OPTIONAL:
            raise OrbiError(f"The reports have no figure for {name}: evaluate on every kind.")
    return Verdict(tuple(rulings))


def _basis(report: Report) -> object:
    return report.cases_digest, report.persona, [sorted(trial.marks) for trial in report.trials]


def _misses(name: str, figure: Figure) -> int:
    return figure.count if name in FEWER_IS_BETTER else figure.of - figure.count
