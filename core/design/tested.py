"""The mixes that the laboratory has tested already, to set beside those that are proposed."""

import numpy as np

from core.common.records import Flags, Floats, Ints
from core.data.grouping import row_groups
from core.data.measured import looks_measured
from core.design.proposal import MixFigures
from core.design.space import DesignSpace


def tested_mixes(space: DesignSpace) -> tuple[MixFigures, Ints]:
    """The laboratory's mixes that were measured under the same conditions, with the number of results of each."""
    batching = space.batching
    table = batching.table
    rows = batching.own_rows
    for bound in space.bounds:
        if bound.kind == "condition":
            values = table.X[rows, bound.column]
            rows = rows[np.isclose(values, bound.low) | np.isnan(values) | np.isnan(bound.low)]
    # The doses of an unknown additive are one mix for testing a model, but their results must not be averaged.
    chosen = []
    for spec, values in zip(table.inputs, table.X.T, strict=True):
        known = ~np.isnan(values)
        if spec.group != "condition" and not looks_measured(values[known], table.mix[known]):
            chosen.append(values[rows])
    groups = row_groups([table.mix[rows], table.study[rows], *chosen])
    _, first, counts = np.unique(groups, return_index=True, return_counts=True)
    # A mix with a bound among its results has no mean to show.
    is_measured = np.bincount(groups, table.side[rows] != 0) == 0
    means = np.bincount(groups, table.y[rows]) / counts
    first_rows = rows[first][is_measured]
    names = []
    for row in first_rows.tolist():
        if batching.study < 0 and table.study[row] >= 0:
            names.append(f"{table.row_names[row]} ({table.studies[table.study[row]]})")
        else:
            names.append(table.row_names[row])
    X = np.where([spec.is_category for spec in table.inputs], table.X, batching.tested)[first_rows]
    return MixFigures.of(batching, names, X, means[is_measured]), counts[is_measured]


def keeps_to_wishes(space: DesignSpace, X: Floats) -> Flags:
    """Which tested mixes lie within the ranges that the user set, and within usual practice."""
    kept = np.ones(len(X), dtype=bool)
    for bound in space.bounds:
        if not bound.asked:
            continue
        if bound.proportion and bound.column is None:
            values = space.batching.value_of(bound.proportion, X)
        else:
            values = X[:, bound.column]
        kept &= (values >= bound.low - 1e-6 * abs(bound.low)) & (values <= bound.high + 1e-6 * abs(bound.high))
    return kept
