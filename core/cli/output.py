"""What commands print: progress, tables and JSON."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from core.common.monitor import SILENT, Monitor
from core.export.marks import out_of_date_line
from core.figures.figure import Table
from core.training.trained import TrainedModel


@contextmanager
def progress_bar(label: str) -> Iterator[Monitor]:
    """On standard error, and only when that is a terminal."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield SILENT
        return
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # Its thread would make it unsafe to fork the workers.
    with tqdm(total=100, desc=label, leave=False, bar_format="{l_bar}{bar}| {remaining} left") as bar:
        yield Monitor(on_progress=lambda fraction: bar.update(max(int(100 * fraction) - bar.n, 0)))


def warn_if_out_of_date(model: TrainedModel) -> None:
    if model.out_of_date:
        print(out_of_date_line(model.out_of_date), file=sys.stderr)


def print_json(content: Any) -> None:
    print(json.dumps(content, ensure_ascii=False, allow_nan=False))


def print_table(table: Table) -> None:
    lines = [list(table.headers), *([" ".join(table.text(cell).split()) for cell in row] for row in table.rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    print(f"\n{table.title}")
    for line in lines:
        print("  ".join(text.ljust(width) for text, width in zip(line, widths, strict=True)).rstrip())
    if table.caption:
        print(table.caption)
