"""Which columns of a sheet name its mixes, and which rows each name joins."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from core.common.records import Flags, Floats, Ints
from core.concrete.columns import ColumnSpec
from core.data.grouping import LEAST_MIXES, UNNAMED, first_rows, is_recipe, recipe_columns, row_groups
from core.importing.dataset import Column
from core.importing.headers import read_header
from core.importing.numbers import text_kind
from core.importing.wording import name_key

# Batching is true to 1% for cement and 3% for admixtures (ASTM C94), so a wider gap is another recipe.
_BATCHING_TOLERANCE = 0.03
_MOST_NAMES_REUSED = 1 / 3
_SPECIMEN_SUFFIX = re.compile(r"(?<=\w)(?:[-_/.#(](?:[a-z]|\d{1,2})\)?|(?<=\d)[a-z])$")


def mix_names(columns: Sequence[Column]) -> list[Ints]:
    """For each column that names mixes, a code for each row's name within its study, or `UNNAMED`.

    Specimen numbers, and numbers that start again in each block of a sheet, name no mixes: they go with many recipes.
    """
    inputs = [column for column in columns if column.role == "input"]
    if not inputs:
        return []
    X = np.column_stack([column.values for column in inputs])
    specs = [column.spec for column in inputs]
    recipe = recipe_columns(X, specs)
    is_recognised = any(map(is_recipe, specs))
    found = []
    for label in name_columns(columns):
        says_mix = read_header(label.spec.header).says("mix")
        names = _names(label)
        codes = _codes_within_study(names, label, columns)
        differences = _differences(codes, X[:, recipe], [specs[column] for column in recipe])
        # Under a header such as "Mix ID", one column that varies within most names is taken to vary by specimen.
        is_trusted = says_mix and len(np.unique(codes)) >= LEAST_MIXES
        if is_trusted and not (is_recognised and _is_reused(codes, differences > 1)):
            found.append(codes)
        elif not _is_reused(codes, differences > 0):
            found.append(codes if says_mix or label.spec.is_category else _without(codes, differences > 0))
        if label.spec.is_category:
            stems = _codes_within_study([_SPECIMEN_SUFFIX.sub("", name) for name in names], label, columns)
            differs = _differences(stems, X[:, recipe], [specs[column] for column in recipe]) > 0
            if not _is_reused(stems, differs):
                found.append(_without(stems, differs))
    return found


def name_columns(columns: Sequence[Column]) -> Iterator[Column]:
    """The labels, and a column headed as the mix's name that the user has given another role."""
    for column in columns:
        header = read_header(column.spec.header)
        if column.role == "label":
            is_name = header.says("mix") or header.may_refer_to_mix or not header.says("study")
        else:
            is_name = column.role in ("input", "ignored") and header.says("mix") and header.says_only("label")
        if is_name:
            yield column


def name_codes(label: Column, columns: Sequence[Column]) -> Ints:
    """A code for each row's name within its study, or `UNNAMED`."""
    return _codes_within_study(_names(label), label, columns)


def _names(label: Column) -> list[str]:
    """The column's distinct names, in the order of their values. A dash or "n/a" is ""."""
    levels = np.unique(label.values[~np.isnan(label.values)])
    if label.spec.categories is None:
        return [f"{level:.15g}" for level in levels]
    names = [label.spec.categories[int(level)] for level in levels]
    return ["" if _is_placeholder(name) else name_key(name) for name in names]


def _is_placeholder(name: str) -> bool:
    """X and NA can be the names of mixes."""
    return not name.isalnum() and text_kind(name) in ("none", "unknown")


def _codes_within_study(names: Sequence[str], label: Column, columns: Sequence[Column]) -> Ints:
    numbers: dict[str, int] = {"": UNNAMED}
    of_level = np.array([numbers.setdefault(name, len(numbers)) for name in (*names, "")])
    # Blanks sort last, where they find the empty name.
    of_row = of_level[np.unique(label.values, return_inverse=True)[1]]
    studies = [column.values for column in columns if column.role == "study"]
    return np.where(of_row == UNNAMED, UNNAMED, row_groups([of_row.astype(float), *studies]))


def _differences(codes: Ints, recipes: Floats, specs: Sequence[ColumnSpec]) -> Ints:
    """For each row, in how many columns it plainly differs from the first row of its name."""
    differs = plainly_differs(recipes, recipes[first_rows(codes)], specs)
    return np.where(codes == UNNAMED, 0, differs.sum(axis=1))


def plainly_differs(first: Floats, second: Floats, specs: Sequence[ColumnSpec]) -> Flags:
    """Cell by cell, whether two sets of recipes differ by more than batching does. A gap differs from nothing."""
    tolerance = np.array([0 if spec.is_category else _BATCHING_TOLERANCE for spec in specs])
    return np.asarray(np.abs(first - second) > tolerance * np.maximum(np.abs(first), np.abs(second)))


def _is_reused(codes: Ints, differs: Flags) -> bool:
    """Whether so many names go with several recipes that it cannot be a slip."""
    names = len(np.unique(codes[codes != UNNAMED]))
    return len(np.unique(codes[differs])) > _MOST_NAMES_REUSED * names


def _without(codes: Ints, differs: Flags) -> Ints:
    """The codes, less every name that has a row which differs."""
    return np.where(np.isin(codes, codes[differs]), UNNAMED, codes)
