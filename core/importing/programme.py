"""From the rows of a Dataset to the mixes and results that they tell of."""

import numpy as np

from core.common.errors import InputError
from core.common.records import Floats, Ints
from core.concrete.columns import ColumnSpec
from core.concrete.meanings import TIMES
from core.data.grouping import mix_codes, row_groups
from core.data.mixes import Mixes
from core.data.programme import Programme
from core.data.results import Results
from core.data.table import TrainingTable
from core.importing.dataset import Column, Dataset
from core.importing.mix_names import mix_names
from core.importing.periods import cast_days, studies_of
from core.importing.series import Member, Series, find_series
from core.importing.specimens import Specimens, specimens_of
from core.importing.stacking import AGE_HEADER
from core.importing.unused import recorded_in

AGE = ColumnSpec(header=AGE_HEADER, meaning="age", unit="d")


def programme_of(dataset: Dataset) -> Programme:
    """Of the rows that have a result, or a bound on one, and that the user has not left out."""
    inputs = dataset.with_role("input")
    target = _target(dataset)
    if not inputs:
        raise InputError(f"{dataset.name} has no input columns to predict from.")
    tests = [Series(target.spec.header, (Member(dataset.columns.index(target)),)), *_other_tests(dataset)]
    of_mix = [column for column in inputs if column.spec.group != "condition"]
    usable = ~dataset.left_out
    for column in of_mix:
        if column.spec.known and column.spec.known.essential:
            usable &= np.isfinite(column.values)
    found = [specimens_of(dataset, series) for series in tests]
    found = [specimens.take(usable[specimens.row]) for specimens in found]
    rows = np.unique(np.concatenate([specimens.row for specimens in found]))
    days = cast_days(dataset)
    mixes, mix_of_usable = _mixes(dataset, of_mix, rows, days)
    mix_of_row = np.zeros(len(dataset), dtype=np.int64)
    mix_of_row[rows] = mix_of_usable

    conditions = {column.spec: column.values[found[0].row] for column in inputs if column.spec.group == "condition"}
    results = [_results(dataset, target.spec, found[0], conditions, mix_of_row)]
    for series, specimens in zip(tests[1:], found[1:], strict=True):
        specimens = _each_once(dataset, series, specimens, mixes, mix_of_row)
        conditions = _conditions(dataset, series, specimens, has_recipe=bool(of_mix))
        results.append(_results(dataset, _test_spec(dataset, series), specimens, conditions, mix_of_row))
    specs = tuple(column.spec for column in inputs)
    return Programme(dataset.name, specs, mixes, tuple(results), recorded_in(dataset, results[0].row), days)


def training_table(dataset: Dataset) -> TrainingTable:
    """That of the result to predict."""
    programme = programme_of(dataset)
    return programme.table(programme.target)


def _target(dataset: Dataset) -> Column:
    targets = dataset.with_role("target")
    if not targets:
        raise InputError(f"{dataset.name} has no column that looks like a test result: choose the one to predict.")
    target = targets[0]
    if target.spec.is_category:
        raise InputError(f"The column “{target.spec.header}” of {dataset.name} holds text, so it cannot be predicted.")
    return target


def _other_tests(dataset: Dataset) -> list[Series]:
    """The other columns of a known test, whether or not the user has made inputs of them."""
    columns = [
        index
        for index, column in enumerate(dataset.columns)
        if column.role in ("result", "input") and column.spec.group == "result" and not column.spec.is_category
    ]
    return find_series(dataset, columns)


def _test_spec(dataset: Dataset, series: Series) -> ColumnSpec:
    spec = dataset.columns[series.columns[0]].spec
    return spec.replace(header=series.name, age=None if series.has_own_ages else series.members[0].age)


def _each_once(dataset: Dataset, series: Series, specimens: Specimens, mixes: Mixes, mix_of_row: Ints) -> Specimens:
    """Joining and stacking repeat a cell, and people write a strength "at 28 d" again on every row of its mix."""
    table = dataset.cells
    if not len(specimens.row):
        return specimens
    mix = mix_of_row[specimens.row]
    if all(member.age for member in series.members):
        identity = [mixes.group[mix], mixes.study[mix], specimens.value]
    elif table and (table.joined or table.stacked_from):
        cells = zip(specimens.row.tolist(), specimens.column.tolist(), strict=True)
        identity = list(np.array([table.origin(row, column) for row, column in cells]).T)
    else:
        return specimens
    first = np.unique(row_groups([specimens.column, *identity]), return_index=True)[1]
    return specimens.take(np.sort(first))


def _conditions(
    dataset: Dataset, series: Series, specimens: Specimens, *, has_recipe: bool
) -> dict[ColumnSpec, Floats]:
    """Those of another test than the target: its own ages, and what else its own sheet or its mix's row says."""
    table = dataset.cells
    age_columns = [dataset.columns[member.age_column] for member in series.members if member.age_column is not None]
    takes_ages_of_rows = not series.has_own_ages and all(column.role == "input" for column in age_columns)
    takes_ages_of_rows &= series.members[0].age is None or not has_recipe
    conditions = {}
    for index, column in enumerate(dataset.columns):
        if column.role != "input" or column.spec.group != "condition":
            continue
        if table and column.spec.header in table.stacked_headers:
            continue
        if table and table.sheet_of(index) not in (0, table.sheet_of(series.columns[0])):
            continue
        if takes_ages_of_rows or column.spec.meaning not in TIMES:
            conditions[column.spec] = column.values[specimens.row]
    if series.has_own_ages or (age_columns and not takes_ages_of_rows):
        conditions[AGE] = specimens.age
    return conditions


def _results(
    dataset: Dataset, test: ColumnSpec, specimens: Specimens, conditions: dict[ColumnSpec, Floats], mix_of_row: Ints
) -> Results:
    return Results(
        test=test,
        mix=mix_of_row[specimens.row],
        conditions=tuple(conditions),
        X=np.array(list(conditions.values())).reshape(len(conditions), len(specimens.row)).T,
        value=specimens.value,
        side=specimens.side,
        row=specimens.row,
        column=specimens.column,
        names=tuple(dataset.row_names[row] for row in specimens.row.tolist()),
    )


def _mixes(dataset: Dataset, columns: list[Column], rows: Ints, days: Floats) -> tuple[Mixes, Ints]:
    """The distinct mixes on these rows, and which of them each row is."""
    inputs = dataset.with_role("input")
    names = [codes[rows] for codes in mix_names(dataset.columns)]
    group = mix_codes(_values(inputs, rows), [column.spec for column in inputs], names)
    studies = studies_of(dataset, days)
    study = studies.of_row[rows]
    X = _values(columns, rows)
    mix_of_row = row_groups([group, study, *X.T])
    first = np.unique(mix_of_row, return_index=True)[1]
    cast = np.full(len(first), np.datetime64("NaT", "D"))
    np.fmin.at(cast, mix_of_row, days[rows].astype("datetime64[D]"))
    mixes = Mixes(
        columns=tuple(column.spec for column in columns),
        X=X[first],
        study_header=studies.header,
        studies=studies.names,
        study=study[first],
        group=group[first],
        names=tuple(dataset.row_names[row] for row in rows[first].tolist()),
        cast=cast,
        periods=studies.periods,
        current_study=studies.current,
    )
    return mixes, mix_of_row


def _values(columns: list[Column], rows: Ints) -> Floats:
    return np.array([column.values[rows] for column in columns]).reshape(len(columns), len(rows)).T
