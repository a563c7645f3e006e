"""A progress bar on standard error, drawn only on a terminal."""

import sys
from types import TracebackType
from typing import TYPE_CHECKING, Self

from textcat_index.cli.escaping import printable
from textcat_index.cli.messages import is_quiet

if TYPE_CHECKING:
    from rich.progress import Progress


class ProgressBar:
    """The library's `Progress`. It shows the latest stage; leave its `with` block before printing results."""

    def __init__(self) -> None:
        self._wanted = sys.stderr.isatty() and not is_quiet()
        self._display: Progress | None = None
        self._stage: str | None = None

    def __call__(self, stage: str, done: int, total: int | None) -> None:
        if not self._wanted:
            return
        display = self._display = self._display or _new_display()
        if stage != self._stage:
            for task in display.task_ids:
                display.remove_task(task)
            display.add_task(printable(stage[:1].upper() + stage[1:]), total=total)
            display.start()
            self._stage = stage
        display.update(display.task_ids[0], completed=done, total=total)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if self._display is not None:
            self._display.stop()
        self._display = self._stage = None


def _new_display() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(text_format_no_percentage="{task.completed:,.0f}"),
        TimeElapsedColumn(),
        console=Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True),
        transient=True,
        redirect_stdout=False,
    )
