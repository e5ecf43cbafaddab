"""Everything that a command writes: text, tables, JSON and a progress bar."""

import json
import os
import shutil
import sys
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from ..core.errors import InputError
from ..core.text import visible

WIDEST = 110
PATIENCE = 0.4
"""Seconds before a progress bar appears."""

_PLAIN_SIGNS = str.maketrans(
    {"·": "|", "×": "x", "…": "~", "█": "#", "░": ".", "│": "|", "✓": "+", "✗": "x", "∞": "inf"}
)


def say(text: str = "", end: str = "\n") -> None:
    """Print plain text. A reader that has gone (`| head`) ends the output, not the command."""
    _write(visible(text) + end)


def complain(message: str) -> None:
    print(f"reduction-lab: {visible(message)}", file=sys.stderr)


def print_json(document: Any) -> None:
    _write(json.dumps(document, allow_nan=False) + "\n")


def styled(text: str, style: str = "") -> Text:
    """Text for `show`. Never pass it a bare string of a user's: this is what keeps it from being markup."""
    return Text(visible(text), style)


def width() -> int:
    return min(shutil.get_terminal_size().columns, WIDEST) if sys.stdout.isatty() else WIDEST


def show(*parts: RenderableType, wrap: bool = True) -> None:
    """Print Rich objects one below the other, in colour on a terminal."""
    console = Console(width=width(), markup=False, highlight=False, emoji=False)
    with console.capture() as captured:
        for part in parts:
            console.print(part, soft_wrap=not wrap)
    _write("".join(line.rstrip() + "\n" for line in captured.get().splitlines()))


def show_indented(text: Text, by: int, wrap: bool = True) -> None:
    show(Padding(text, (0, 0, 0, by)) if wrap else styled(" " * by) + text, wrap=wrap)


def table(rows: Iterable[Sequence[object]], header: Sequence[str], right: Collection[int] = ()) -> None:
    """Print a table; `right` numbers the columns that align to the right."""
    grid = Table(box=None, header_style="dim", padding=(0, 0, 0, 2))
    for index, name in enumerate(header):
        grid.add_column(name, justify="right" if index in right else "left", overflow="fold")
    for row in rows:
        grid.add_row(*(cell if isinstance(cell, Text) else styled(str(cell)) for cell in row))
    show(grid)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[..., None]]:
    """Gives `progress(fraction, text="")`. It draws on standard error, if that is a terminal."""
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task, started = bar.add_task(visible(label), total=1), time.monotonic()

    def progress(fraction: float, text: str = "") -> None:
        if sys.stderr.isatty() and time.monotonic() - started > PATIENCE:
            bar.start()
            bar.update(task, completed=fraction, description=visible(text or label))

    try:
        yield progress
    finally:
        if bar.live.is_started:
            bar.stop()


def silence_stdout() -> None:
    """Python flushes standard output once more as it exits, and would complain of the broken pipe."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _write(text: str) -> None:
    encoding = (sys.stdout.encoding or "utf-8").lower()
    if not encoding.startswith("utf"):
        text = text.translate(_PLAIN_SIGNS).encode(encoding, "replace").decode(encoding)
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except BrokenPipeError:
        silence_stdout()
    except OSError as error:
        silence_stdout()
        raise InputError(f"Cannot write the output: {error.strerror}.") from None
