"""Which rows are tests of one mix: those that share a recognised recipe, or a name within a study."""

from collections.abc import Sequence

import numpy as np

from core.common.records import Floats, Ints
from core.concrete.columns import ColumnSpec

LEAST_MIXES = 5
UNNAMED = -1


def row_groups(columns: Sequence[Floats]) -> Ints:
    """A code shared by the rows that are equal in every column, gaps included."""
    groups = np.zeros(len(columns[0]), dtype=np.int64)
    for values in columns:
        levels, codes = np.unique(values, return_inverse=True)
        groups = np.unique(groups * len(levels) + codes, return_inverse=True)[1]
    return groups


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
