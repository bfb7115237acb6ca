"""`orbi eval`."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from orbi.app.evaluating import evaluate
from orbi.cli.progress import fetch_with_bars, progress_bar
from orbi.cli.session import Session
from orbi.contracts.errors import OrbiError
from orbi.evaluation.bfcl import bfcl_cases
from orbi.evaluation.cases import Case, cases_in, chosen, shipped_cases

CASES_A_LINE = 20


@dataclass(frozen=True)
class Selection:
    paths: Sequence[Path]
    split: str | None
    bfcl: Path | None
    bfcl_answers: Path | None
    kinds: Sequence[str]
    limit: int | None

    def cases(self, home: Path) -> list[Case]:
        """With none named, these are the shipped test cases and the user's own."""
        if self.bfcl_answers and not self.bfcl:
            raise OrbiError("--bfcl-answers has no questions: give their file with --bfcl.")
        split, paths = self.split, self.paths
        if not (paths or split or self.bfcl):
            split, paths = "test", [folder for folder in [home / "scenarios"] if folder.is_dir()]
        cases = [
            *(shipped_cases(split) if split else ()),
            *(case for path in paths for case in cases_in(path)),
            *(bfcl_cases(self.bfcl, self.bfcl_answers) if self.bfcl else ()),
        ]
        return chosen(cases, self.kinds, self.limit)


async def score(session: Session, selection: Selection, out: Path | None) -> None:
    cases = selection.cases(session.settings.home)
    if out and (out.is_dir() or not out.parent.is_dir()):
        raise OrbiError(f"{out} cannot be written: name a file in a folder that is there.")
    session.log_to_file()
    with case_progress() as progress:
        report = await evaluate(session.settings, cases, progress, fetch=fetch_with_bars)
    print(report.table())
    if out:
        report.write(out)


@contextmanager
def case_progress() -> Iterator[Callable[[int, int], None]]:
    """A bar at a terminal, and a line now and then elsewhere."""
    with progress_bar("Evaluating") as advance:

        def show(done: int, total: int) -> None:
            advance(done / total)
            if not sys.stderr.isatty() and done % CASES_A_LINE == 0:
                print(f"{done} of {total} cases", file=sys.stderr, flush=True)

        yield show
