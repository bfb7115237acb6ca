"""The ship gate: whether a candidate may take the stock model's place."""

from collections.abc import Sequence
from dataclasses import dataclass

from orbi.contracts.errors import OrbiError
from orbi.evaluation.report import FIGURES, Figure, Report

MUST_BEAT = ("decisions", "naivety", "tics")
NO_WORSE = ("validity", "devices", "bfcl", "memories", "conversation", "wheels")
OPTIONAL = ("naivety", "tics", "bfcl")
"""These depend on the persona, or on a file from outside."""
GIVEN_UP_FOR_A_MANNER = 0.03
"""The share of right decisions that an adapter may lose against the one whose place it takes."""
FEWER_IS_BETTER = ("wheels",)


@dataclass(frozen=True)
class Ruling:
    figure: str
    stock: Figure
    """The best of the stock reports on this figure."""
    candidate: Figure
    slack: int | None = None
    """How many more it may miss, when the rival is the adapter in use and not the stock model."""

    @property
    def passed(self) -> bool:
        theirs, ours = (_misses(self.figure, one) for one in (self.stock, self.candidate))
        if self.slack is not None:
            return ours <= theirs + self.slack
        return ours < theirs if self.figure in MUST_BEAT and theirs else ours <= theirs

    def __str__(self) -> str:
        rule = "beat" if self.figure in MUST_BEAT else "be no worse than"
        if self.slack is not None:
            rule = f"be within {self.slack} of the present adapter's"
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


def judge(stock: Sequence[Report], candidate: Report, worn: Report | None = None) -> Verdict:
    """`stock` has a report for each way of prompting the stock model.

    `worn` is that of an adapter which the candidate would replace.
    """
    if not stock:
        raise OrbiError("The gate has nothing to compare with: evaluate the stock model.")
    if any(_basis(report) != _basis(candidate) for report in (*stock, worn or candidate)):
        raise OrbiError(
            "The reports were made on different cases or personas: evaluate each on the same."
        )
    figures, rulings = candidate.figures, []
    for name in (*MUST_BEAT, *NO_WORSE):
        if name in figures:
            rivals = [report.figures[name] for report in stock]
            misses = [_misses(name, rival) for rival in rivals]
            rulings.append(Ruling(name, rivals[misses.index(min(misses))], figures[name]))
        elif name not in (*OPTIONAL, *(t.kind for t in candidate.trials if t.skipped)):
            raise OrbiError(f"The reports have no figure for {name}: evaluate on every kind.")
    if worn:
        slack = int(GIVEN_UP_FOR_A_MANNER * figures["decisions"].of)
        for name, more in (("decisions", slack), ("wheels", 0)):
            rulings.append(Ruling(name, worn.figures[name], figures[name], more))
    return Verdict(tuple(rulings))


def _basis(report: Report) -> object:
    return report.cases_digest, report.persona, [sorted(trial.marks) for trial in report.trials]


def _misses(name: str, figure: Figure) -> int:
    return figure.count if name in FEWER_IS_BETTER else figure.of - figure.count
