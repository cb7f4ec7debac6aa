"""From the rows of a Dataset to the mixes and results that they tell of."""

import numpy as np

from core.common.errors import InputError
from core.common.records import Floats, Ints
from core.data.grouping import mix_codes, row_groups
from core.data.mixes import UNKNOWN_STUDY, Mixes
from core.data.programme import Programme
from core.data.results import Results
from core.data.table import TrainingTable
from core.importing.dataset import Column, Dataset
from core.importing.mix_names import mix_names
from core.importing.unused import recorded_in


def programme_of(dataset: Dataset) -> Programme:
    """Of the rows that have a result, or a bound on one, and that the user has not left out."""
    inputs = dataset.with_role("input")
    tests = _tests(dataset)
    if not inputs:
        raise InputError(f"{dataset.name} has no input columns to predict from.")
    of_mix = [column for column in inputs if column.spec.group != "condition"]
    conditions = [column for column in inputs if column.spec.group == "condition"]
    usable = ~dataset.left_out & np.any([np.isfinite(test.values_or_bounds) for test in tests], axis=0)
    for column in of_mix:
        if column.spec.known and column.spec.known.essential:
            usable &= np.isfinite(column.values)
    rows = np.flatnonzero(usable)
    mixes, mix_of_row = _mixes(dataset, of_mix, rows)
    results = []
    for test in tests:
        is_tested = np.isfinite(test.values_or_bounds[rows])
        tested = rows[is_tested]
        results.append(
            Results(
                test=test.spec,
                mix=mix_of_row[is_tested],
                conditions=tuple(column.spec for column in conditions),
                X=_values(conditions, tested),
                value=test.values_or_bounds[tested],
                side=test.sides[tested],
                row=tested,
                names=tuple(dataset.row_names[row] for row in tested.tolist()),
            )
        )
    specs = tuple(column.spec for column in inputs)
    return Programme(dataset.name, specs, mixes, tuple(results), recorded_in(dataset, results[0].row))


def training_table(dataset: Dataset) -> TrainingTable:
    """That of the result to predict."""
    programme = programme_of(dataset)
    return programme.table(programme.target)


def _tests(dataset: Dataset) -> list[Column]:
    """The result to predict, then the other columns of a known test."""
    targets = dataset.with_role("target")
    if not targets:
        raise InputError(f"{dataset.name} has no column that looks like a test result: choose the one to predict.")
    target = targets[0]
    if target.spec.is_category:
        raise InputError(f"The column “{target.spec.header}” of {dataset.name} holds text, so it cannot be predicted.")
    others = [column for column in dataset.columns if column.role in ("result", "input")]
    return [target, *(column for column in others if column.spec.group == "result" and not column.spec.is_category)]


def _mixes(dataset: Dataset, columns: list[Column], rows: Ints) -> tuple[Mixes, Ints]:
    """The distinct mixes on these rows, and which of them each row is."""
    inputs = dataset.with_role("input")
    names = [codes[rows] for codes in mix_names(dataset.columns)]
    group = mix_codes(_values(inputs, rows), [column.spec for column in inputs], names)
    study_column = next(iter(dataset.with_role("study")), None)
    study = np.full(len(rows), UNKNOWN_STUDY)
    if study_column:
        study = np.nan_to_num(study_column.values[rows], nan=UNKNOWN_STUDY).astype(np.int64)
    X = _values(columns, rows)
    mix_of_row = row_groups([group, study, *X.T])
    first = np.unique(mix_of_row, return_index=True)[1]
    mixes = Mixes(
        columns=tuple(column.spec for column in columns),
        X=X[first],
        study_header=study_column.spec.header if study_column else None,
        studies=(study_column and study_column.spec.categories) or (),
        study=study[first],
        group=group[first],
    )
    return mixes, mix_of_row


def _values(columns: list[Column], rows: Ints) -> Floats:
    return np.array([column.values[rows] for column in columns]).reshape(len(columns), len(rows)).T
