"""Adding a calculator's result to the open table, as one more row."""

from core.common.errors import InputError
from core.concrete.meanings import meanings
from core.concrete.units import pretty
from core.importing.dataset import Column, Dataset
from core.importing.numbers import parse_typed
from core.importing.options import ReadOptions, Typed, with_row
from core.lab_tests.base import Measurement


def result_columns(dataset: Dataset | None, meaning: str) -> list[Column]:
    """The columns that can take this kind of result, the target first. Results of different tests are never pooled."""
    if dataset is None or dataset.cells is None:
        raise InputError("Open a spreadsheet to add this result to it.")
    wanted = meanings()[meaning]
    columns = sorted((c for c in dataset.columns if c.spec.meaning == meaning), key=lambda c: c.role != "target")
    if not columns:
        others = [c.spec for c in dataset.columns if c.spec.known and c.spec.known.chloride]
        if unstated := [
            spec for spec in others if spec.meaning == "chloride_coefficient" and spec.factor_to(wanted.unit)
        ]:
            raise InputError(f"Which test gave “{unstated[0].header}”? Set its meaning on the Data tab first.")
        if others:
            instead = f" “{others[0].header}” is another kind of test, and the two are never pooled."
        else:
            instead = ""
        raise InputError(f"The data has no {wanted.label.lower()} column.{instead}")
    if not (usable := [column for column in columns if column.spec.factor_to(wanted.unit)]):
        raise InputError(f"The unit of “{columns[0].spec.header}” is not known: set it on the Data tab first.")
    return usable


def age_column(dataset: Dataset) -> Column | None:
    return next((c for c in dataset.columns if c.spec.meaning == "age" and not c.spec.is_category), None)


def age_caption(dataset: Dataset) -> str:
    column = age_column(dataset)
    unit = pretty(column.spec.unit) if column else ""
    return f"Age ({'days' if unit == 'd' else unit})" if unit else "Age"


def row_titles(dataset: Dataset) -> list[str]:
    """Each row's name with its place in the table, since names repeat."""
    if not dataset.with_role("label"):
        return list(dataset.row_names)
    return [f"{name} (no. {row})" for row, name in enumerate(dataset.row_names, 1)]


def _mix_of(dataset: Dataset, row: int) -> dict[str, Typed]:
    """A row's mix and laboratory, without any of its results. An unreadable cell stays so: a blank might mean zero."""
    assert dataset.cells is not None
    name = dataset.with_role("label")[:1]
    return {
        column.spec.header: dataset.cells.text(row, place) if column.spoilt[row] else column.shown()[row]
        for place, column in enumerate(dataset.columns)
        if (column.role in ("input", "study") or column in name) and column.spec.group != "result"
    }


def with_measurement(
    options: ReadOptions, dataset: Dataset, measurement: Measurement, header: str, like: int | None, age: str
) -> ReadOptions:
    """The new row has the result under `header`, the mix of the row `like` (if any), and the `age` as typed."""
    column = next(c for c in result_columns(dataset, measurement.meaning) if c.spec.header == header)
    values = {} if like is None else _mix_of(dataset, like)
    if ages := age_column(dataset):
        days = parse_typed(age, near=28)
        if days is None or days <= 0:
            raise InputError("Give the age at test, as a number greater than 0.", "age")
        values[ages.spec.header] = days
    for other in dataset.columns:
        if (meaning := other.spec.meaning) in measurement.conditions:
            by = other.spec.factor_to(meanings()[meaning].unit)
            if by:
                values[other.spec.header] = measurement.conditions[meaning] / by
            else:
                values[other.spec.header] = None
    values[header] = float(f"{measurement.value / (column.spec.factor_to(measurement.unit) or 1):.5g}")
    return with_row(options, values)
