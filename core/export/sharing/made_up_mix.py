"""A mix to start a form with, which is none of the laboratory's."""

import numpy as np

from core.common.records import Floats
from core.export.sharing.rounding import step_for
from core.training.folds import LEAST_MIXES
from core.training.range_check import RangeCheck
from core.training.trained import TrainedModel

BLENDS = 200
BLENDED_ROWS = 8


def made_up_row(model: TrainedModel, check: RangeCheck) -> Floats:
    """Of many random blends of tested mixes, one that passes `check` and is far from every tested recipe."""
    table = model.table
    rng = np.random.default_rng(0)
    is_own = table.study == model.usual_study
    # A blend of one or two mixes would be nearly one of them.
    if len(np.unique(table.mix[is_own])) >= LEAST_MIXES:
        blended = table.X[is_own]
    else:
        blended = table.X
    picked = rng.integers(len(blended), size=(BLENDS, BLENDED_ROWS))
    weights = rng.dirichlet(np.ones(BLENDED_ROWS), size=BLENDS)
    X = np.full((BLENDS, len(table.inputs)), np.nan)
    for column, spec in enumerate(table.inputs):
        values = blended[:, column]
        known = values[~np.isnan(values)]
        if not known.size:
            continue
        if spec.is_category or spec.group == "condition":
            distinct, counts = np.unique(known, return_counts=True)
            X[:, column] = distinct[counts.argmax()]
        elif known.any():
            blends = np.sum(weights * np.nan_to_num(values, nan=known.mean())[picked], axis=1)
            # Halfway between round numbers, since recipes are often written in round ones.
            step = step_for(known.min(), known.max())
            X[:, column] = step * (np.floor(blends / step) + 0.5)
        else:
            X[:, column] = 0
    X = np.array([[float(f"{value:.4g}") for value in row] for row in model.derived_columns.settle(X)])

    distance = model.neighbours.distance(X)
    passes = check.passes(X) & (distance > 0)
    candidates = np.flatnonzero(passes if passes.any() else ~passes)
    # The very farthest would be an odd mix.
    by_distance = candidates[np.argsort(distance[candidates], kind="stable")]
    return X[by_distance[3 * len(by_distance) // 4]]
