"""Which rows are tests of one mix: those that share a recognised recipe, or a name within a study."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from core.common.records import Flags, Floats, Ints
from core.data.columns import ColumnSpec
from core.data.dataset import Column
from core.data.headers import read_header
from core.data.numbers import text_kind
from core.data.recipe import row_groups
from core.data.wording import name_key

LEAST_MIXES = 5
UNNAMED = -1
# Batching is true to 1% for cement and 3% for admixtures (ASTM C94), so a wider gap is another recipe.
_BATCHING_TOLERANCE = 0.03
_MOST_NAMES_REUSED = 1 / 3
_SPECIMEN_SUFFIX = re.compile(r"(?<=\w)(?:[-_/.#(](?:[a-z]|\d{1,2})\)?|(?<=\d)[a-z])$")


def is_recipe(spec: ColumnSpec) -> bool:
    """Whether it is a recognised amount, ratio or material. Air content is measured anew on each batch."""
    return spec.group not in (None, "condition", "result") and spec.meaning != "air_content"


def recipe_columns(X: Floats, inputs: Sequence[ColumnSpec]) -> list[int]:
    """The columns that say what a mix is: the recognised ones, or with none, those that do not vary by specimen."""
    recognised = [column for column, spec in enumerate(inputs) if is_recipe(spec)]
    if recognised:
        return recognised
    unknown = [column for column, spec in enumerate(inputs) if spec.group != "condition"]
    return _without_specimen_columns(X, unknown or list(range(len(inputs))))


def _without_specimen_columns(X: Floats, columns: list[int]) -> list[int]:
    """Drop the few columns that each have more values than all the others have combinations."""
    levels = {column: len(np.unique(X[:, column])) for column in columns}
    ordered = sorted(columns, key=levels.__getitem__)
    for kept in range((len(ordered) + 1) // 2, len(ordered)):
        combinations = len(np.unique(row_groups(list(X[:, ordered[:kept]].T))))
        if LEAST_MIXES <= combinations < levels[ordered[kept]]:
            return sorted(ordered[:kept])
    return columns


def mix_codes(X: Floats, inputs: Sequence[ColumnSpec], names: Sequence[Ints] = ()) -> Ints:
    """Number the mixes from 0: the connected sets of rows that share a recipe, or a code in any of `names`."""
    recipes = row_groups(list(X[:, recipe_columns(X, inputs)].T))
    if not len(recipes) or not names:
        return recipes
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    linked = []
    for codes in names:
        named = codes != UNNAMED
        linked.append(np.stack([recipes[named], recipes[first_rows(codes)[named]]]))
    edges = np.hstack(linked)
    size = int(recipes.max()) + 1
    graph = coo_array((np.ones(edges.shape[1]), (edges[0], edges[1])), shape=(size, size))
    components = connected_components(graph, directed=False)[1]
    return np.asarray(components[recipes], dtype=np.int64)


def first_rows(codes: Ints) -> Ints:
    """For each row, the first row that has its code."""
    _, firsts, which = np.unique(codes, return_index=True, return_inverse=True)
    return firsts[which]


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
            is_name = header.says("mix") or not header.says("study")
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
