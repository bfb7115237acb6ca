"""`orbi train`."""

import sys

from orbi.app.training import Order, Run
from orbi.cli.evaluate import case_progress
from orbi.cli.progress import fetch_with_bars
from orbi.cli.session import Session
from orbi.contracts.errors import OrbiError
from orbi.evaluation.cases import shipped_cases
from orbi.training.recipe import Step

STEPS_A_LINE = 10


async def train(session: Session, order: Order) -> None:
    run, lately = Run(session.settings, order, fetch_with_bars), list[Step]()
    steps = run.recipe.steps

    def show(step: Step) -> None:
        lately.append(step)
        if step.number % STEPS_A_LINE == 0 or step.number == steps:
            print(_summary(lately, steps), file=sys.stderr, flush=True)
            lately.clear()

    print(f"Training in {run.folder}. If stopped, the same command goes on.", file=sys.stderr)
    session.log_to_file()
    run.train(show)
    print(f"Wrote {run.adapter} and its Modelfile.", flush=True)
    if not order.gated:
        return
    with case_progress() as progress:
        verdict = await run.gate(shipped_cases("test"), progress)
    print(verdict, flush=True)
    if not verdict.passed:
        raise OrbiError(
            f"The gate refused the adapter, so it is not used. The reports in {run.folder} have "
            "each case: try more steps or more data, with another --out."
        )
    print(f"The adapter passed. {run.promote()}")


def _summary(lately: list[Step], steps: int) -> str:
    count, seconds, number = len(lately), sum(s.seconds for s in lately), lately[-1].number
    return (
        f"Step {number} of {steps}: loss {sum(s.loss for s in lately) / count:.2f}, "
        f"{sum(s.right_decisions for s in lately) / count:.0%} of decisions right, "
        f"{sum(s.tokens for s in lately) / seconds:.0f} tokens a second, "
        f"{(steps - number) * seconds / count / 60:.0f} minutes left"
    )
