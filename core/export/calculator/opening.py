"""The mix with which a calculator opens."""

import numpy as np

from core.analysis.what_if import typical_mix
from core.training.sheets import TypedMix, typed_rows
from core.training.trained import TrainedModel

_BLENDS = (4, 3, 6, 10)
_NEAREST_ROWS = 200


def opening_mix(model: TrainedModel) -> TypedMix:
    """The mean of a few typical mixes, so that the file gives away no recipe of the laboratory's.

    The first such mean that is in the tested range is taken.
    """
    table, typical = model.table, typical_mix(model)
    _, nearest = model.neighbours.nearest(typed_rows(model, [typical]).X[0], _NEAREST_ROWS)
    one_of_each = nearest[np.sort(np.unique(table.mix[nearest], return_index=True)[1])]
    blends = []
    for size in _BLENDS:
        means = np.ma.masked_invalid(table.X[one_of_each[:size]]).mean(axis=0).filled(np.nan)
        values = {
            spec.header: None if np.isnan(mean) else float(f"{mean:.4g}")
            for spec, mean in zip(table.inputs, means, strict=True)
            if not spec.is_category and spec.group != "condition"
        }
        blends.append(typical.replace(values=typical.values | values))
    return blends[int(np.argmax(model.range_check.passes(typed_rows(model, blends).X)))]
