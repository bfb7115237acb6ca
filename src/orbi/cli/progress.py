"""Progress bars for fetching models, on standard error."""

from collections.abc import Sequence

from orbi.models.catalogue import MB, Model
from orbi.models.store import ModelStore, Progress


def fetch_with_bars(store: ModelStore, models: Sequence[Model]) -> None:
    missing = [model for model in models if not store.has(model)]
    if not missing:
        return
    from rich.console import Console
    from rich.progress import Progress as Bars
    from rich.progress import TaskID

    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    console.print(
        f"Fetching {sum(model.download_size for model in missing) // MB:,} MB of models, once. "
        f"They will take {sum(model.size for model in missing) // MB:,} MB in {store.folder}."
    )
    tasks: dict[str, TaskID] = {}
    with Bars(console=console, redirect_stdout=False, disable=not console.is_terminal) as bars:

        def show(progress: Progress) -> None:
            label = f"{progress.step} {progress.model.name}"
            if progress.step == "download":
                label += f" ({progress.model.download_size // MB:,} MB)"
            if label not in tasks:
                tasks[label] = bars.add_task(label, total=1)
                if bars.disable:
                    console.print(label)
            bars.update(tasks[label], completed=progress.fraction)

        store.fetch(missing, show)
