"""`chlorcast inspect`: how a spreadsheet is read."""

import argparse
from dataclasses import replace
from typing import Any

import numpy as np

from core.analysis.grouping import mixes_table, names_of, own_mixes
from core.cli.data_arguments import add_data_arguments, read_data, read_options
from core.cli.output import print_json, print_table, progress_bar
from core.cli.reading_notes import question_lines
from core.common.errors import InputError
from core.common.formatting import count, given
from core.concrete.units import pretty
from core.data.programme import Programme
from core.data.table import TrainingTable
from core.figures.figure import Cell, Table
from core.importing.build import build_dataset
from core.importing.cells import Problem
from core.importing.dataset import Column, Dataset
from core.importing.programme import programme_of
from core.importing.workbook import Workbook

MOST_AGES_SHOWN = 12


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
    cells = list(dict.fromkeys(cells)) or [problem.cell]
    return {"cell": problem.cell, "message": problem.message, "kind": problem.kind, "cells": cells}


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
    places = [dataset.sheet, dataset.cells.cell_range if dataset.cells else ""]
    if dataset.cells and dataset.cells.joined:
        places = [" joined to ".join(f"{sheet.name}, {sheet.cell_range}" for sheet in dataset.cells.joined)]
    where = ", ".join(filter(None, (*places, workbook.encoding)))
    print_table(Table(f"{where}: {count(len(dataset), 'row')}", ["Column", "Role", "Meaning", "Unit"], rows))
    print(f"\n{count(len(dataset.problems), 'problem')}")
    for problem in dataset.problems:
        print(f"{problem.cell}: {problem.message}")
    for line in question_lines(dataset):
        print(f"\n{line}")


def _programme(dataset: Dataset) -> Programme | None:
    """None for a sheet with nothing to train on, which can still be inspected."""
    try:
        return programme_of(dataset)
    except InputError:
        return None


def _print_mixes(dataset: Dataset, table: TrainingTable) -> None:
    """Only the mixes of several rows are listed."""
    mixes = mixes_table(dataset, table)
    grouped = [line for line, rows in zip(mixes.rows, own_mixes(table), strict=True) if len(rows) > 1]
    if grouped:
        print_table(replace(mixes, title=f"{mixes.title}; these have several rows", rows=grouped, keys=()))
    else:
        print(f"\n{mixes.title}, with one row each")


def _mix_entries(dataset: Dataset, table: TrainingTable) -> list[dict[str, Any]]:
    """With the rows counted as `columns` gives them."""
    places = table.rows
    if dataset.unstacked and dataset.cells and dataset.cells.unstacked_rows is not None:
        places = dataset.cells.unstacked_rows[places]
    return [{"names": names_of(table, rows), "rows": np.unique(places[rows]).tolist()} for rows in own_mixes(table)]


def _test_entries(programme: Programme) -> list[dict[str, Any]]:
    return [
        {
            "name": results.test.header,
            "meaning": results.test.meaning,
            "unit": results.test.unit,
            "results": len(results),
            "mixes": len(np.unique(programme.mixes.group[results.mix])),
            "ages": list(results.ages),
        }
        for results in programme.results
    ]


def _print_tests(programme: Programme) -> None:
    rows: list[list[Cell]] = [
        [entry["name"], entry["results"], entry["mixes"], ", ".join(map(given, entry["ages"][:MOST_AGES_SHOWN]))]
        for entry in _test_entries(programme)
    ]
    print_table(Table("Tests", ["Test", "Results", "Mixes", "Ages (days)"], rows))


def run(arguments: argparse.Namespace) -> None:
    with progress_bar("Reading") as monitor:
        workbook = read_data(arguments, monitor.part(0, 0.85))
        dataset = build_dataset(workbook, read_options(arguments, workbook), monitor.part(0.85, 1))
    programme = _programme(dataset)
    table = programme.table(programme.target) if programme else None
    if not arguments.json:
        _print_summary(workbook, dataset)
        if programme and table:
            _print_tests(programme)
            _print_mixes(dataset, table)
        return
    as_it_lies = dataset.unstacked or dataset
    print_json(
        {
            "sheet": dataset.sheet,
            "sheets": dataset.sheets,
            "rows": len(as_it_lies),
            "columns": [_column_entry(column) for column in as_it_lies.columns],
            "results": int(dataset.has_result.sum()),
            "tests": _test_entries(programme) if programme else [],
            "problems": [_problem_entry(dataset, problem) for problem in dataset.problems],
            "mixes": _mix_entries(dataset, table) if table else [],
        }
    )
