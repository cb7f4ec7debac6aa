"""From a workbook and the user's options to a Dataset."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from core.common.errors import InputError
from core.common.monitor import SILENT, Monitor
from core.common.records import Flags
from core.concrete.columns import Role
from core.concrete.meanings import meanings
from core.importing.amending import left_out_rows, with_added_rows, with_corrections
from core.importing.cells import CellTable, Problem
from core.importing.dataset import Dataset
from core.importing.finding.grid import line_name, lines_in_words
from core.importing.finding.layout import find_table
from core.importing.interpreting import values
from core.importing.interpreting.checks import check, settle_water_ratio
from core.importing.interpreting.column_meanings import settle_meanings
from core.importing.interpreting.column_units import settle_units, stated_unit
from core.importing.interpreting.draft import Draft
from core.importing.interpreting.named_mixes import fill_from_same_mix
from core.importing.interpreting.roles import settle_roles
from core.importing.lexicon import Kind
from core.importing.options import ColumnChoice, ReadOptions
from core.importing.reading import read_workbook
from core.importing.stacking import stack, stackable
from core.importing.workbook import Workbook

_DEFAULTS = ReadOptions()


def cell_table(workbook: Workbook, options: ReadOptions, monitor: Monitor = SILENT) -> CellTable:
    """The table's cells, with the user's stacking, added rows and corrections."""
    table = find_table(workbook, options, monitor)
    if options.stack:
        table = stack(table, options.stack)
    table = with_corrections(with_added_rows(table, options.added), options.corrections)
    if not len(table):
        raise InputError(f"{workbook.name} has headers but no rows of data under them.")
    if not any((table.lexicon.kinds(column.codes) == Kind.NUMBER).any() for column in table.columns):
        raise InputError(f"{workbook.name} holds no table of numbers.")
    return table


def _choices(table: CellTable, options: ReadOptions) -> list[ColumnChoice]:
    choices = [options.columns.get(header, ColumnChoice()) for header in table.headers]
    for choice in choices:
        if choice.meaning and choice.meaning not in meanings():
            raise InputError(f"“{choice.meaning}” is not a meaning that a column can have.")
    named: list[tuple[Role, str, Sequence[str | None]]] = [
        ("input", "inputs", options.inputs),
        ("ignored", "ignore", options.ignore),
        ("study", "study", [options.study]),
        ("target", "target", [options.target]),
    ]
    given: dict[int, Role] = {}
    for role, field, names in named:
        for index in (table.find(name, field) for name in names if name is not None):
            if given.setdefault(index, role) != role:
                header = table.headers[index]
                raise InputError(f"“{header}” of {table.name} cannot have both the roles {given[index]} and {role}.")
            choices[index] = choices[index].replace(role=role)
    return choices


def _row_names(table: CellTable, drafts: Sequence[Draft]) -> tuple[str, ...]:
    places = [line_name(line, table.turned) for line in table.lines.tolist()]
    labels = [draft for draft in drafts if draft.role == "label" and not draft.header.says("study")]
    labels = [draft for draft in labels if draft.category or draft.header.says("mix")]
    if not labels:
        return tuple(places)
    label = max(labels, key=lambda draft: (draft.category, draft.header.says("mix")))
    shown = (f"Mix {name:.15g}" if isinstance(name, float) else name for name in label.finish().shown())
    return tuple(name or place for name, place in zip(shown, places, strict=True))


def _row_problems(table: CellTable, left_out: Flags) -> list[Problem]:
    problems = []
    if (hidden := table.hidden & ~left_out).any():
        places = lines_in_words(table.lines[hidden].tolist(), table.turned)
        message = f"Hidden in the file, but read like the others: {places}."
        problem = table.problem("doubt", hidden, None, message)
        problems.append(replace(problem, message=message, cells_named="", remedy="leave out", topic="hidden"))
    if table.overfull.any():
        message = "This row has more values than there are headers, so none is used: look for a stray separator."
        problems.append(table.problem("unknown", table.overfull, None, message))
    if (added := table.lines < 0).any():
        problems.append(table.problem("changed", added, None, "You added this row; it is not in the file."))
    return problems


def interpret(
    drafts: Sequence[Draft], options: ReadOptions, monitor: Monitor = SILENT, expected: set[str | None] | None = None
) -> Dataset:
    """Make a Dataset of a table's columns. For rows to predict, `expected` are the meanings of the model's inputs."""
    table = drafts[0].table
    predicting = expected is not None
    settle_meanings(drafts, expected or set())
    settle_roles(drafts, [table.find(name) for name in options.inputs])
    marks = values.file_marks(drafts)
    for draft in drafts:
        monitor.progress(0.6 * draft.index / len(drafts))
        if draft.category:
            values.read_categories(draft)
        else:
            draft.unit = stated_unit(draft)
            values.read_numbers(draft, marks, options.decimal_mark)
        if draft.role == "study":
            values.fill_study_down(draft, predicting=predicting)
    settle_units(drafts)
    if not predicting:
        values.fill_recipes_down(drafts)
    fill_from_same_mix(drafts)
    for draft in drafts:
        monitor.progress(0.6 + 0.2 * draft.index / len(drafts))
        if not draft.category:
            values.settle_gaps(draft, drafts, predicting=predicting)
        if draft.role != "label":
            draft.values[table.overfull] = np.nan
    settle_water_ratio(drafts)
    left_out = left_out_rows(table, options)
    problems = [*table.problems, *_row_problems(table, left_out), *check(drafts, left_out)]
    for draft in drafts:
        # What is wrong in a column that nothing reads does not matter until the user gives it a role.
        problems += [p for p in draft.problems if draft.role not in ("ignored", "label") or p.row is None]
    problems.sort(key=lambda problem: (-1 if problem.row is None else problem.row, problem.column or 0))
    columns = tuple(draft.finish() for draft in drafts)
    monitor.progress(1)
    offers = () if table.stacked_from else stackable(table, columns)
    return Dataset(
        table.name, table.sheet, columns, _row_names(table, drafts), left_out, tuple(problems), table, offers
    )


def build_dataset(workbook: Workbook, options: ReadOptions = _DEFAULTS, monitor: Monitor = SILENT) -> Dataset:
    table = cell_table(workbook, options, monitor)
    drafts = [Draft.of(table, index, choice) for index, choice in enumerate(_choices(table, options))]
    return interpret(drafts, options, monitor)


def open_dataset(path: Path | str, options: ReadOptions = _DEFAULTS, monitor: Monitor = SILENT) -> Dataset:
    return build_dataset(read_workbook(path, monitor=monitor.part(0, 0.85)), options, monitor.part(0.85, 1))
