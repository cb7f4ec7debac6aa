"""How often 90% intervals hold outside the tested range: `python -m tests.benchmarks.extrapolation TABLE...`.

For five inputs of each table in turn, the 35% of rows with the highest or the lowest values are hidden and predicted.
"""

import sys
from collections import defaultdict

import numpy as np

from core.data.table import InputRows
from core.importing.build import open_dataset
from core.importing.programme import training_table
from core.prediction.predictions import predict
from core.training.calibration import CALIBRATED_MIXES
from core.training.plan import TrainingPlan
from core.training.scope import Doubt
from core.training.train import TrainingData, train

PLANS = [TrainingPlan(model=name) for name in ("auto", "elm", "linear")]


def hidden_ends(table, rng):
    columns = [
        column
        for column, spec in enumerate(table.inputs)
        if not spec.is_category and spec.group != "condition" and len(np.unique(table.X[:, column])) > 6
    ]
    for turn, column in enumerate(rng.permutation(columns)[:5]):
        values = np.nan_to_num(table.X[:, column]) * (-1) ** turn
        hidden = values > np.quantile(values, 0.65)
        if hidden.sum() >= 5 and table.take(~hidden).mix_count >= CALIBRATED_MIXES:
            yield hidden


def main(paths):
    rng, inside = np.random.default_rng(0), defaultdict(list)
    for path in paths:
        table = training_table(open_dataset(path))
        for hidden in hidden_ends(table, rng):
            new = table.take(hidden)
            for model in train(TrainingData(table.take(~hidden)), PLANS):
                found = predict(model, InputRows(new.X, new.study, {}, {}))
                held = (found.lower <= new.y) & (new.y <= found.upper)
                outside = ~found.in_range & found.distribution.calibrated
                inside[model.name, "chance given"] += held[outside & (found.doubts == Doubt.NONE)].tolist()
                inside[model.name, "chance withheld"] += held[outside & (found.doubts != Doubt.NONE)].tolist()
    for (name, case), held in inside.items():
        if held:
            print(f"{name}, {case}: {np.mean(held):.0%} of {len(held)}")


if __name__ == "__main__":
    main(sys.argv[1:])
