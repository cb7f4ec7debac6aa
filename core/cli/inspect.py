"""`chlorcast inspect`: how a spreadsheet is read."""

import argparse
from dataclasses import replace
from typing import Any

from core.analysis.grouping import mixes_table, names_of, own_mixes
from core.cli.data_arguments import add_data_arguments, read_options
from core.cli.output import print_json, print_table, progress_bar
from core.cli.reading_notes import question_lines
from core.common.errors import InputError
from core.common.formatting import count
from core.concrete.units import pretty
from core.data.table import TrainingTable
from core.figures.figure import Cell, Table
from core.importing.build import build_dataset
from core.importing.cells import Problem
from core.importing.dataset import Column, Dataset
from core.importing.programme import training_table
from core.importing.reading import read_workbook
from core.importing.workbook import Workbook


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print every value, as JSON")


def _column_entry(column: Column) -> dict[str, Any]:
    spec = column.spec
    return {
        "header": spec.header,
        "role": column.role,
        "meaning": spec.meaning,
        "unit": spec.unit,
        "values": column.shown(),
    }


def _problem_entry(dataset: Dataset, problem: Problem) -> dict[str, Any]:
    if dataset.cells:
        cells = [dataset.cells.cell(row, problem.column) for row in problem.rows]
    else:
        cells = []
    return {"cell": problem.cell, "message": problem.message, "kind": problem.kind, "cells": cells or [problem.cell]}


def _print_summary(workbook: Workbook, dataset: Dataset) -> None:
    rows: list[list[Cell]] = [
        [
            c.spec.header,
            c.role,
            c.spec.meaning or "",
            "category" if c.spec.is_category else pretty(c.spec.unit) or c.spec.unit or "",
        ]
        for c in dataset.columns
    ]
    where = ", ".join(
        filter(None, (dataset.sheet, dataset.cells.cell_range if dataset.cells else "", workbook.encoding))
    )
    print_table(Table(f"{where}: {count(len(dataset), 'row')}", ["Column", "Role", "Meaning", "Unit"], rows))
    print(f"\n{count(len(dataset.problems), 'problem')}")
    for problem in dataset.problems:
        print(f"{problem.cell}: {problem.message}")
    for line in question_lines(dataset):
        print(f"\n{line}")
    for headers in dataset.stackable:
        print("\nThese results can be stacked into rows with", *(f'--stack "{header}"' for header in headers))


def _mixes(dataset: Dataset) -> TrainingTable | None:
    """None for a sheet with nothing to train on, which can still be inspected."""
    try:
        table = training_table(dataset)
    except InputError:
        return None
    return table if len(table) else None


def _print_mixes(dataset: Dataset, table: TrainingTable) -> None:
    """Only the mixes of several rows are listed."""
    mixes = mixes_table(dataset, table)
    grouped = [line for line, rows in zip(mixes.rows, own_mixes(table), strict=True) if len(rows) > 1]
    if grouped:
        print_table(replace(mixes, title=f"{mixes.title}; these have several rows", rows=grouped, keys=()))
    else:
        print(f"\n{mixes.title}, with one row each")


def _mix_entries(table: TrainingTable) -> list[dict[str, Any]]:
    return [{"names": names_of(table, rows), "rows": table.rows[rows].tolist()} for rows in own_mixes(table)]


def run(arguments: argparse.Namespace) -> None:
    with progress_bar("Reading") as monitor:
        workbook = read_workbook(arguments.data, encoding=arguments.encoding, monitor=monitor.part(0, 0.85))
        dataset = build_dataset(workbook, read_options(arguments, workbook), monitor.part(0.85, 1))
    table = _mixes(dataset)
    if not arguments.json:
        _print_summary(workbook, dataset)
        if table:
            _print_mixes(dataset, table)
        return
    columns = [_column_entry(column) for column in dataset.columns]
    problems = [_problem_entry(dataset, problem) for problem in dataset.problems]
    mixes = _mix_entries(table) if table else []
    print_json({"sheet": dataset.sheet, "rows": len(dataset), "columns": columns, "problems": problems, "mixes": mixes})
