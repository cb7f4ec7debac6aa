"""The columns of a sheet that a model has no input for, and which rows they take beyond its tests."""

from collections.abc import Iterator, Sequence

import numpy as np

from core.common.formatting import given
from core.common.records import Floats, Ints
from core.concrete.columns import ColumnSpec
from core.concrete.meanings import meanings
from core.concrete.units import AMOUNT_KINDS, convert, kind_of
from core.data.recorded import Recorded, distinct_ages, is_tested_age
from core.importing.dataset import Column, Dataset
from core.importing.headers import read_header
from core.importing.numbers import text_kind
from core.importing.wording import any_of, listed, tokens

STANDARD_TEMPERATURES = (18.0, 27.0)
_MIXED_MEANINGS = ("other_addition", "other_admixture")
"""Each of these covers materials that have little in common."""


def recorded_in(dataset: Dataset, rows: Ints) -> Recorded:
    materials = set()
    ages: tuple[float, ...] = ()
    for column in dataset.columns:
        if column.role not in ("input", "ignored"):
            continue
        values = column.values[rows]
        if np.any(values >= 0 if column.spec.is_category else np.abs(values) > 0):
            materials.add(material_key(column.spec))
        if (days := _ages_in_days(column)) is not None:
            ages = distinct_ages(days[rows])
    return Recorded(materials=tuple(sorted(materials)), ages=ages)


def material_key(spec: ColumnSpec) -> str:
    if spec.meaning == "silica_fume_cement_ratio":
        return "silica_fume"
    if spec.meaning and spec.meaning not in _MIXED_MEANINGS:
        return spec.meaning
    return read_header(spec.header).stem


def untested_in(
    dataset: Dataset, inputs: Sequence[ColumnSpec], used: Sequence[Column], recorded: Recorded
) -> dict[int, str]:
    """By row, the age, ingredients and curing in it of which the model has no test. `used` are the columns it reads."""
    known = {*recorded.materials, *map(material_key, inputs)}
    found: dict[int, list[str]] = {}
    for column in dataset.columns:
        if column.role != "input" and not (column.spec.known and column.spec.known.optional):
            continue
        if column.spec.meaning == "age" and column not in used:
            reasons = _untested_ages(column, recorded.ages)
        elif material_key(column.spec) not in known and (column.spec.known or column not in used):
            if column.spec.is_category:
                reasons = _untested_names(column)
            else:
                reasons = _untested_amounts(column)
        else:
            reasons = _uncounted(column, used)
        for row, reason in reasons:
            found.setdefault(row, []).append(reason)
    return {row: " ".join(reasons) for row, reasons in found.items()}


def _ages_in_days(column: Column) -> Floats | None:
    if column.spec.meaning != "age" or column.spec.is_category:
        return None
    return convert(column.values, column.spec.unit or "d", "d")


def _untested_ages(column: Column, tested: Sequence[float]) -> Iterator[tuple[int, str]]:
    days = _ages_in_days(column)
    if days is None:
        return
    if tested:
        basis = f"the prediction is for tests at {' and '.join(map(given, tested[:5]))} days"
    else:
        basis = "the model does not know at what age its tests were made"
    for row in np.flatnonzero(~np.isnan(days) & ~is_tested_age(days, tested)).tolist():
        yield row, f"{column.spec.header} is {column.text(row)}, but {basis}."


def _untested_amounts(column: Column) -> Iterator[tuple[int, str]]:
    spec = column.spec
    header = read_header(spec.header)
    present = np.abs(column.values) > 0
    if spec.meaning == "temperature":
        celsius = convert(column.values, spec.unit or "degC", "degC")
        if celsius is not None:
            present = (celsius < STANDARD_TEMPERATURES[0]) | (celsius > STANDARD_TEMPERATURES[1])
    elif spec.known:
        # Every concrete has cement, water, aggregate and air, whether or not the model's table listed them.
        present &= spec.known.optional or spec.meaning in ("exposure", "silica_fume_cement_ratio")
        if spec.known.optional:
            for row in np.flatnonzero(column.spoilt).tolist():
                yield row, f"{spec.header} is given, of which the model has no test."
    elif not header.says("curing"):
        # A number of unknown meaning may well be a dose, unless its unit or its name rules that out.
        present &= kind_of(spec.unit) in AMOUNT_KINDS and not header.says("office") and not header.says("property")
    for row in np.flatnonzero(present).tolist():
        yield row, f"{spec.header} is {column.text(row)}, of which the model has no test."


def _untested_names(column: Column) -> Iterator[tuple[int, str]]:
    header = read_header(column.spec.header)
    if header.says("office"):
        return
    additives = any_of(name for meaning in meanings().values() if meaning.optional for name in meaning.names)
    names_additive = header.says_only("additive") or (additives.search(header.stem) and not header.says("property"))
    for code, name in enumerate(column.spec.categories or ()):
        words = tokens(name)
        if text_kind(name) == "none" or words in ("no", "0"):
            continue
        is_other_curing = header.says("curing") and not listed("standard_curing").search(words)
        is_special = listed("special_curing", "special_material").search(words) or additives.fullmatch(words)
        if is_other_curing or names_additive or is_special or listed("present").fullmatch(words):
            for row in np.flatnonzero(column.values == code).tolist():
                yield row, f"{column.spec.header} is “{name}”, of which the model has no test."


def _uncounted(column: Column, used: Sequence[Column]) -> Iterator[tuple[int, str]]:
    """A second sand or slag, beside the one that the model reads."""
    if column in used or not (column.spec.known and column.spec.known.is_ingredient):
        return
    for twin in used:
        if (material_key(twin.spec), twin.spec.unit) == (material_key(column.spec), column.spec.unit):
            for row in np.flatnonzero((column.values > 0) & (column.values != twin.values)).tolist():
                yield row, f"{column.spec.header} is not counted in {twin.spec.header}."
            return
