"""A table's results of one test, as one model sees them."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.common.errors import InputError
from core.common.records import Flags, Floats, Ints
from core.concrete.columns import ColumnSpec
from core.concrete.units import factor
from core.data.grouping import UNNAMED, first_rows, recipe_columns, row_groups
from core.data.mixes import UNKNOWN_STUDY
from core.data.periods import rows_since
from core.data.programme import Programme
from core.data.recorded import is_tested_age
from core.data.results import Results
from core.data.table import InputRows
from core.importing.dataset import Column, Dataset
from core.importing.matching import match_column, match_inputs
from core.importing.mix_names import mix_names
from core.training.trained import TrainedModel


@dataclass(frozen=True, eq=False)
class TrackedSpecimens:
    """One entry for each specimen, in the model's columns and units.

    Attributes
    ----------
    row
        Its row in the Dataset.
    age, cast
        In days, and in days since 1970; or NaN.
    casting
        A code shared by the specimens of one name, recipe and cast date: the first of their rows.
    is_named
        Its name is the user's, and not that of its row.
    is_earlier
        It was cast before the model's latest period.
    """

    rows: InputRows
    row: Ints
    names: tuple[str, ...]
    value: Floats
    side: Ints
    age: Floats
    cast: Floats
    casting: Ints
    is_named: Flags
    is_earlier: Flags


def results_for(model: TrainedModel, programme: Programme) -> Results | None:
    """Those under the model's header, or else the only ones of its kind of test."""
    test = model.table.target
    usable = [each for each in programme.results if len(each) and _unit_factor(each.test, test)]
    same = [each for each in usable if each.test.header == test.header]
    if not same and test.meaning not in (None, "other_result"):
        same = [each for each in usable if each.test.meaning == test.meaning]
        same = [each for each in same if not (test.age and each.test.age) or each.test.age == test.age]
    return same[0] if len(same) == 1 else None


def _unit_factor(given: ColumnSpec, wanted: ColumnSpec) -> float | None:
    if given.unit is None or wanted.unit is None:
        return 1.0
    return factor(given.unit, wanted.unit)


def tracked_specimens(
    model: TrainedModel, dataset: Dataset, programme: Programme, results: Results
) -> TrackedSpecimens:
    """Raises `InputError` if the table lacks one of the model's inputs."""
    table = model.table
    if results.test.age and not table.target.age:
        # The age in its header is its own, and a column of ages beside it is another test's.
        kept = [place for place, spec in enumerate(results.conditions) if spec.meaning != "age"]
        results = replace(results, conditions=tuple(results.conditions[place] for place in kept), X=results.X[:, kept])
    rows = _input_rows(model, dataset, results)
    age = np.full(len(results), results.test.age or np.nan)
    for spec, values in zip(results.conditions, results.X.T, strict=True):
        if spec.meaning == "age":
            age = values * spec.days_per_unit
    if table.target.age and table.time_column is None:
        other_age = np.flatnonzero(~np.isnan(age) & ~is_tested_age(age, [table.target.age]))
        rows.faults.update(dict.fromkeys(other_age.tolist(), "It is of another age."))

    is_earlier = _before_latest_period(model, dataset, programme)[results.row]
    codes = [table.studies.index(name) if name in table.studies else UNKNOWN_STUDY for name in programme.mixes.studies]
    study = np.array([*codes, UNKNOWN_STUDY])[programme.mixes.study[results.mix]]
    if model.origin.reference or not dataset.with_role("study"):
        study = np.where(is_earlier & (study != UNKNOWN_STUDY), study, model.usual_study)

    name = np.full(len(results), UNNAMED)
    for named in mix_names(dataset.columns)[-1:]:
        name = named[results.row]
    cast = programme.cast[results.row]
    casting = row_groups([name, cast, study, *rows.X[:, recipe_columns(rows.X, table.inputs)].T])
    return TrackedSpecimens(
        rows=replace(rows, study=study),
        row=results.row,
        names=results.names,
        value=results.value * (_unit_factor(results.test, table.target) or 1),
        side=results.side,
        age=age,
        cast=cast,
        casting=results.row[first_rows(casting)],
        is_named=name != UNNAMED,
        is_earlier=is_earlier,
    )


def _before_latest_period(model: TrainedModel, dataset: Dataset, programme: Programme) -> Flags:
    """For each row. A table in which the period's start cannot be placed is taken to be of new mixes."""
    if period := model.latest_period:
        since = rows_since(period, programme.cast, dataset.row_names)
        if since.any() or (period.start and not np.isnan(programme.cast).all()):
            return ~since
    return np.zeros(len(dataset), dtype=bool)


def _input_rows(model: TrainedModel, dataset: Dataset, results: Results) -> InputRows:
    """The recipe comes from each specimen's row, but its age may be its own."""
    table = model.table
    X = np.full((len(results), len(table.inputs)), np.nan)
    from_sheet = []
    for column, spec in enumerate(table.inputs):
        if (values := _condition(spec, results)) is not None:
            X[:, column] = values
        elif spec.header in model.origin.assumed and match_column(dataset, spec) is None:
            X[:, column] = np.array(model.origin.assumed[spec.header], dtype=float)
        else:
            from_sheet.append(column)
    if not from_sheet:
        raise InputError(f"{dataset.name} has none of the columns that the model needs.")
    # The model's own range check judges the ages.
    sheet = replace(dataset, columns=tuple(_without_age(column) for column in dataset.columns))
    found = match_inputs(sheet, [table.inputs[column] for column in from_sheet], (), None, table.recorded)
    X[:, from_sheet] = found.X[results.row]
    places = list(enumerate(results.row.tolist()))
    faults = {place: found.faults[row] for place, row in places if row in found.faults}
    if table.time_column is not None and table.inputs[table.time_column].meaning == "age":
        faults |= dict.fromkeys(np.flatnonzero(np.isnan(X[:, table.time_column])).tolist(), "It has no age.")
    cautions = {place: found.cautions[row] for place, row in places if row in found.cautions}
    return InputRows(X, np.full(len(X), UNKNOWN_STUDY), faults, {}, cautions)


def _without_age(column: Column) -> Column:
    if column.spec.meaning == "age":
        return replace(column, role="ignored")
    return column


def _condition(spec: ColumnSpec, results: Results) -> Floats | None:
    if spec.is_category:
        return None
    for given, values in zip(results.conditions, results.X.T, strict=True):
        is_same = given.header == spec.header or (spec.meaning and given.meaning == spec.meaning)
        if is_same and (by := _unit_factor(given, spec)):
            return np.asarray(values * by)
    if spec.meaning == "age" and results.test.age:
        return np.full(len(results), results.test.age / spec.days_per_unit)
    return None


def were_learnt(model: TrainedModel, specimens: TrackedSpecimens, *, is_own_data: bool) -> Flags:
    """The specimens that are among the model's rows. Each of those stands for one, so a true replicate is new.

    In the model's own data, a row that has gone may be there still, with its result or its recipe corrected.
    """
    table = model.table
    ours = _keys(np.column_stack([specimens.rows.X, specimens.value]))
    theirs = _keys(np.column_stack([table.X, table.y]))
    is_learnt = np.zeros(len(ours), dtype=bool)
    is_left = np.ones(len(theirs), dtype=bool)
    _pair_off(ours, theirs, is_learnt, is_left)
    if not is_own_data or is_learnt.all() or not is_left.any():
        return is_learnt
    cast = np.full(len(table), np.nan) if table.cast is None else table.cast
    same_inputs = (np.column_stack([specimens.rows.X, specimens.cast]), np.column_stack([table.X, cast]))
    same_result = (specimens.value[:, None], table.y[:, None])
    for our_values, their_values in (same_inputs, same_result):
        our_keys = list(zip(specimens.names, _keys(our_values), strict=True))
        their_keys = list(zip(table.row_names, _keys(their_values), strict=True))
        _pair_off(our_keys, their_keys, is_learnt, is_left)
    return is_learnt


def _keys(values: Floats) -> list[bytes]:
    """One for each row. Single precision drops the last bits, which a change of unit disturbs."""
    return [row.tobytes() for row in np.nan_to_num(values + 0.0, nan=np.inf, posinf=np.inf).astype(np.float32)]


def _pair_off(ours: Sequence[Hashable], theirs: Sequence[Hashable], is_paired: Flags, is_left: Flags) -> None:
    """Pair equal keys one to one, among those that are still free, and note it in both sets of flags."""
    free: dict[Hashable, list[int]] = {}
    for place in np.flatnonzero(is_left).tolist():
        free.setdefault(theirs[place], []).append(place)
    for place in np.flatnonzero(~is_paired).tolist():
        if partners := free.get(ours[place]):
            is_left[partners.pop()] = False
            is_paired[place] = True
