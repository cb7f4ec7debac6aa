"""From a workbook and the user's options to a Dataset."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from core.common.errors import InputError
from core.common.monitor import SILENT, Monitor
from core.common.records import Flags, Floats
from core.concrete.columns import Role
from core.concrete.meanings import TIMES, meanings
from core.data.grouping import is_recipe
from core.importing.amending import left_out_rows, with_added_rows, with_corrections
from core.importing.cells import NO_CELL, CellTable, Problem
from core.importing.dataset import Dataset
from core.importing.dates import is_day_first, with_ages_from_dates
from core.importing.doubts import Doubt
from core.importing.finding.grid import line_name
from core.importing.gathering import (
    Gathered,
    choices_by_column,
    gather,
    is_spread,
    may_need_gathering,
    result_series,
    target_series,
)
from core.importing.interpreting import values
from core.importing.interpreting.bookkeeping import is_mix_reference
from core.importing.interpreting.checks import check, check_unknown_masses, settle_water_ratio
from core.importing.interpreting.column_meanings import settle_meanings
from core.importing.interpreting.column_units import settle_units, stated_unit
from core.importing.interpreting.draft import Draft
from core.importing.interpreting.named_mixes import fill_from_same_mix
from core.importing.interpreting.roles import settle_roles
from core.importing.joining.sheets import read_table
from core.importing.lexicon import Kind
from core.importing.options import ColumnChoice, ReadOptions
from core.importing.reading import read_workbook
from core.importing.remembered import RememberedLayout, lasting_options
from core.importing.series import Series
from core.importing.stacking import named_series, stack
from core.importing.workbook import BLANK, Workbook

_DEFAULTS = ReadOptions()
_MOST_TIMES = 5
_LEAST_SHARE = 0.2
"""Of the commonest age's tests. An age with fewer is a stray one, such as a test made a day late."""


def cell_table(workbook: Workbook, options: ReadOptions, monitor: Monitor = SILENT) -> CellTable:
    """The table's cells, as they lie in their sheets, with the user's added rows and corrections."""
    table = read_table(workbook, options, monitor, gather=options.gather)
    if options.gather:
        table = with_ages_from_dates(table)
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
    labels = [draft for draft in drafts if draft.role == "label"]
    names = [each for each in labels if each.header.says("mix") or (each.category and not each.header.says("study"))]
    names = names or [each for each in labels if is_mix_reference(each, drafts)]
    if not names:
        return tuple(places)
    label = max(names, key=lambda draft: (draft.category, draft.header.says("mix")))
    shown = (f"Mix {name:.15g}" if isinstance(name, float) else name for name in label.finish().shown())
    return tuple(name or place for name, place in zip(shown, places, strict=True))


def _row_problems(table: CellTable, left_out: Flags) -> list[Problem]:
    problems = []
    if (hidden := table.hidden & ~left_out).any():
        places = table.places(np.flatnonzero(hidden).tolist(), only_hidden=True)
        message = f"Hidden in the file, but read like the others: {places}."
        problem = table.problem("doubt", hidden, None, message)
        problems.append(replace(problem, message=message, cells_named="", remedy="leave out", topic="hidden"))
    if table.overfull.any():
        message = "This row has more values than there are headers, so none is used: look for a stray separator."
        problems.append(table.problem("unknown", table.overfull, None, message))
    if (added := table.lines < 0).any():
        problems.append(table.problem("changed", added, None, "You added this row; it is not in the file."))
    return problems


def _without_missing_cells(problems: list[Problem], table: CellTable) -> list[Problem]:
    """Where a sheet of results has no row for a mix, there is no blank cell to tell of."""
    kept = []
    for problem in problems:
        if problem.column is None or not problem.rows:
            kept.append(problem)
            continue
        lacking = table.lacks(problem.column)
        rows = [row for row in problem.rows if not lacking[row]]
        if len(rows) == len(problem.rows):
            kept.append(problem)
        elif rows:
            kept.append(table.problem(problem.kind, rows, problem.column, problem.brief))
    return kept


def interpret(
    drafts: Sequence[Draft], options: ReadOptions, monitor: Monitor = SILENT, expected: set[str | None] | None = None
) -> Dataset:
    """Make a Dataset of a table's columns. For rows to predict, `expected` are the meanings of the model's inputs."""
    table = drafts[0].table
    predicting = expected is not None
    settle_meanings(drafts, expected or set())
    settle_roles(drafts, [table.find(name) for name in options.inputs], predicting=predicting)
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
    if not predicting or options.recipe_once:
        values.fill_recipes_down(drafts)
    fill_from_same_mix(drafts)
    for draft in drafts:
        monitor.progress(0.6 + 0.2 * draft.index / len(drafts))
        if not draft.category:
            values.settle_gaps(draft, drafts, predicting=predicting)
        if draft.role != "label":
            draft.values[table.overfull] = np.nan
    settle_water_ratio(drafts)
    if not predicting:
        check_unknown_masses(drafts)
    left_out = left_out_rows(table, options)
    problems = [*table.problems, *_row_problems(table, left_out), *check(drafts, left_out)]
    for draft in drafts:
        # What is wrong in a column that nothing reads does not matter until the user gives it a role.
        problems += [p for p in draft.problems if draft.role not in ("ignored", "label") or p.row is None]
    if table.may_lack_cells:
        problems = _without_missing_cells(problems, table)
    problems.sort(key=lambda problem: (-1 if problem.row is None else problem.row, problem.column or 0))
    columns = tuple(draft.finish() for draft in drafts)
    monitor.progress(1)
    return Dataset(table.name, table.sheet, columns, _row_names(table, drafts), left_out, tuple(problems), table)


def _read(table: CellTable, options: ReadOptions, monitor: Monitor) -> Dataset:
    drafts = [Draft.of(table, index, choice) for index, choice in enumerate(_choices(table, options))]
    return interpret(drafts, options, monitor)


def _naming_only(table: CellTable, options: ReadOptions) -> ReadOptions:
    """Without the names that fit no one column of this table. They may be those of the columns that stacking makes."""

    def fits(name: str | None) -> bool:
        try:
            return name is not None and table.find(name) >= 0
        except InputError:
            return False

    return options.replace(
        target=options.target if fits(options.target) else None,
        study=options.study if fits(options.study) else None,
        inputs=tuple(filter(fits, options.inputs)),
        ignore=tuple(filter(fits, options.ignore)),
    )


def with_settled(options: ReadOptions, gathered: Gathered) -> ReadOptions:
    """What the user has chosen for a column comes before what gathering has settled."""
    columns = dict(options.columns)
    for header, settled in gathered.choices.items():
        columns[header] = settled.replace(**columns.get(header, ColumnChoice()).model_dump(exclude_none=True))
    return options.replace(columns=columns)


def build_dataset(workbook: Workbook, options: ReadOptions = _DEFAULTS, monitor: Monitor = SILENT) -> Dataset:
    table = cell_table(workbook, options, monitor)
    dataset = _read_gathered(table, options, monitor)
    return replace(dataset, layout=_layout(dataset, table, options), periods=options.periods)


def _layout(dataset: Dataset, table: CellTable, options: ReadOptions) -> RememberedLayout:
    """`table` is as it lies in the sheet."""
    cells = dataset.cells
    assert cells is not None
    lasting = lasting_options(options, [cells.headers[cells.find(name)] for name in options.ignore])
    layout = RememberedLayout(
        options=lasting.replace(recipe_once=_has_recipes_once(dataset, cells)),
        headers=tuple(column.header for column in table.columns if not column.is_added),
        sources=tuple(header for header in table.headers if header in cells.stacked_from),
        is_day_first=is_day_first(table),
    )
    is_tested = dataset.has_result & ~dataset.left_out
    for index, column in enumerate(dataset.columns):
        if column.role == "input" and column.spec.meaning in TIMES and not _is_given_with_mix(cells, index):
            return layout.replace(time_meaning=column.spec.meaning, times=_usual_times(column.values[is_tested]))
    return layout


def _has_recipes_once(dataset: Dataset, table: CellTable) -> bool:
    """Whether any row that is blank in its whole recipe has been given one."""
    recipe = [
        index for index, column in enumerate(dataset.columns) if column.role == "input" and is_recipe(column.spec)
    ]
    if not recipe:
        return False
    is_blank = np.all([table.columns[index].codes == BLANK for index in recipe], axis=0)
    return any((dataset.columns[index].values[is_blank] > 0).any() for index in recipe)


def _is_given_with_mix(table: CellTable, column: int) -> bool:
    """Whether a sheet of new mixes, written as this one is, would have the column."""
    cells = table.columns[column]
    is_made_up = cells.is_derived or cells.sources is not None or (cells.places == NO_CELL).all()
    return cells.is_added or not (is_made_up or table.sheet_of(column))


def _usual_times(values: Floats) -> tuple[float, ...]:
    """The few commonest, in order."""
    times, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[:_MOST_TIMES]
    return tuple(sorted(times[commonest[counts[commonest] >= _LEAST_SHARE * counts.max(initial=0)]].tolist()))


def _read_gathered(table: CellTable, options: ReadOptions, monitor: Monitor) -> Dataset:
    """A result that is spread over columns is found in the table as it lies, which is then stacked and read again."""
    if options.stack and not table.joined:
        return _read(stack(table, named_series(table, options.stack)), options, monitor)
    if not may_need_gathering(table, options):
        return _read(table, options, monitor)
    is_target_chosen = options.target or any(choice.role == "target" for choice in options.columns.values())
    unstacked = _read(table, _naming_only(table, options), monitor.part(0, 0.4))
    found = result_series(unstacked)
    options = options.replace(columns=choices_by_column(unstacked, found, options))
    if any(options.columns.get(series.name, ColumnChoice()).role for series in found):
        unstacked = _read(table, _naming_only(table, options), monitor.part(0.4, 0.5))
        found = [series for series in found if unstacked.columns[series.columns[0]].role in ("target", "result")]
    if options.stack:
        series: Series | None = named_series(table, options.stack)
    else:
        series = target_series(unstacked, found, options)
    if series is None:
        return _read(table, options, monitor.part(0.5, 1))
    gathered = gather(unstacked, series, options)
    if not gathered.table.stacked_from:
        if options.target:
            options = options.replace(target=_one_column(unstacked, series, options.target))
        dataset = _read(gathered.table, with_settled(options, gathered), monitor.part(0.5, 1))
        if is_target_chosen or not options.gather:
            return dataset
        return _with_rival_tests(dataset, unstacked, found)
    if not options.stack:
        options = options.replace(target=None)
    dataset = _read(gathered.table, with_settled(options, gathered), monitor.part(0.5, 1))
    if options.stack:
        return dataset
    if not is_target_chosen:
        dataset = _with_rival_tests(dataset, unstacked, found)
    return replace(dataset, unstacked=unstacked)


def _with_rival_tests(dataset: Dataset, unstacked: Dataset, found: Sequence[Series]) -> Dataset:
    """The doubt about the result arose among the columns, before they were gathered. It is asked of their tests."""
    rivals = next((each.doubts[Doubt.TARGET] for each in unstacked.columns if Doubt.TARGET in each.doubts), None)
    if rivals is None:
        return dataset
    test_of: dict[str, str] = {}
    for series in found:
        if is_spread(unstacked, series, {}):
            test_of |= {unstacked.columns[index].spec.header: series.name for index in series.columns}
    tests = tuple(dict.fromkeys(test_of.get(header, header) for header in rivals))
    columns = []
    for column in dataset.columns:
        doubts = dict(column.doubts)
        doubts.pop(Doubt.TARGET, None)
        if column.role == "target" and len(tests) > 1:
            doubts[Doubt.TARGET] = tests
        columns.append(replace(column, doubts=doubts))
    return replace(dataset, columns=tuple(columns))


def _one_column(dataset: Dataset, series: Series, name: str) -> str:
    """The header of a series of one column, which `name` may give only by its meaning."""
    if len(series.members) == 1:
        return dataset.columns[series.columns[0]].spec.header
    return name


def open_dataset(path: Path | str, options: ReadOptions = _DEFAULTS, monitor: Monitor = SILENT) -> Dataset:
    return build_dataset(read_workbook(path, monitor=monitor.part(0, 0.85)), options, monitor.part(0.85, 1))
