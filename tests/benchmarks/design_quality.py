"""How good designs and next tests are.

    python -m tests.benchmarks.design_quality designs [--seeds 100] [--law ternary] [--model auto]
    python -m tests.benchmarks.design_quality replay FOLDER [--seeds 20]

`designs` trains on 150 rows of a made-up law with 12% scatter, designs for 90% confidence, and asks the law.
`replay` hides the results of each table in a folder, and counts the tests needed to reach one of its best 5%.
"""

import argparse
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri
from threadpoolctl import threadpool_limits

from core.common.errors import InputError
from core.concrete.classes import higher_is_better
from core.design.batching import Batching
from core.design.design import design
from core.design.picking import Posterior, most_expected_improvement
from core.design.request import DesignRequest
from core.importing.build import open_dataset
from core.importing.dataset import Column, Dataset
from core.importing.programme import training_table
from core.importing.reading import SUFFIXES
from core.models.fitted import Context
from core.models.registry import MODELS
from core.prediction.translation import usual_value
from core.training.model_set import ModelSet
from core.training.plan import TrainingPlan
from core.training.train import TrainingData, train
from tests import made_up
from tests.specifications import charge_limit

ROWS, SCATTER, CONFIDENCE = 150, 0.12, 0.9
START, BATCH, BEST_SHARE = 10, 3, 0.05


class Law(NamedTuple):
    """Mixes are drawn evenly from a box of water, w/b, fly ash share, slag share and sand share."""

    low: tuple
    high: tuple
    limit: float
    charge: object

    def mixes(self, shares):
        water, ratio, fly_ash, slag, sand = (self.low + shares * np.subtract(self.high, self.low)).T
        binder = water / ratio
        parts = binder * np.array([1 - fly_ash - slag, fly_ash, slag])
        room = 980 - (parts.T / [3.15, 2.25, 2.87]).sum(axis=1) - water
        return np.column_stack([*parts, water, room * sand * 2.62, room * (1 - sand) * 2.65, np.full(len(water), 28)])


def _overdosed(X):
    """Fly ash helps up to a fifth of the binder and then harms, which no textbook slope knows."""
    binder = X[:, :3].sum(axis=1)
    share = X[:, 1] / binder
    return 3500 * (X[:, 3] / binder / 0.45) ** 2.2 * np.exp(-4 * share + 10 * share**2)


LAWS = {
    "ternary": Law((150, 0.32, 0, 0, 0.36), (200, 0.6, 0.25, 0.35, 0.46), 1500, made_up.true_charge),
    "binary": Law((150, 0.32, 0, 0, 0.36), (200, 0.6, 0.35, 0, 0.46), 2500, made_up.true_charge),
    "curved": Law((150, 0.32, 0, 0, 0.36), (200, 0.6, 0.45, 0, 0.46), 2200, _overdosed),
}


def _least_co2(law, co2_of, allowed, rng):
    """Of the mixes that truly pass with the same confidence, by sampling ever closer to the best."""
    shares, least = rng.random((40_000, 5)), np.inf
    for width in 0.3 * 0.75 ** np.arange(16):
        X = law.mixes(shares)
        passes = (law.charge(X) * np.exp(SCATTER * ndtri(CONFIDENCE)) <= law.limit) & allowed(X)
        co2 = np.where(passes, co2_of(X), np.inf)
        least = min(least, co2.min())
        shares = np.clip(np.repeat(shares[np.argsort(co2)[:40]], 100, axis=0) + rng.normal(0, width, (4000, 5)), 0, 1)
    return least


def one_design(law, model_name, seed):
    rng = np.random.default_rng(seed)
    X = law.mixes(rng.random((ROWS, 5))).round(1)
    y = (law.charge(X) * np.exp(SCATTER * rng.normal(size=ROWS))).round()
    columns = [Column(spec, "input", values) for spec, values in zip(made_up.SPECS, X.T, strict=True)]
    columns.append(Column(made_up.CHARGE, "target", y))
    dataset = Dataset("law", "law", tuple(columns), tuple(map(str, range(ROWS))), np.zeros(ROWS, dtype=bool))
    model = train(TrainingData.of(dataset), [TrainingPlan(model=model_name, optimizer=MODELS[model_name].optimizer)])[0]
    started = time.process_time()
    found = design(ModelSet(model), charge_limit(law.limit), DesignRequest())
    seconds = time.process_time() - started
    true, co2_of = law.charge(found.mixes.X[:1])[0], partial(Batching(model, DesignRequest()).burden, "co2")
    return {
        "found a mix": found.met,
        "true result within the limit": true <= law.limit,
        "a new test passes": true * np.exp(SCATTER * rng.normal()) <= law.limit,
        "true chance of passing": ndtr(np.log(law.limit / true) / SCATTER),
        "claimed chance": found.compliance.chance[0],
        "CO2 over the least in range": found.mixes.co2[0] / _least_co2(law, co2_of, model.range_check.passes, rng) - 1,
        "CO2 over the least in the box": found.mixes.co2[0] / _least_co2(law, co2_of, lambda _: True, rng) - 1,
        "CPU seconds": seconds,
    }


def designs(arguments):
    for name in arguments.law or LAWS:
        runs = [one_design(LAWS[name], arguments.model, seed) for seed in range(arguments.seeds)]
        print(f"\n{name} law, {arguments.model}, {len(runs)} seeds")
        for measure in runs[0]:
            values = np.array([run[measure] for run in runs])
            if values.dtype == bool:
                print(f"  {measure}: {values.sum()}")
                continue
            within = f", {(values <= 0.05).sum()} within 5%" * measure.startswith("CO2")
            print(
                f"  {measure}: mean {values.mean():.3f}, {values.min():.3f} to {values.max():.3f}{within}", flush=True
            )


def one_row_a_mix(table):
    """Mixes are compared at one age, the usual one, and the first result of each stands for its test."""
    if (time := table.time_column) is not None:
        table = table.take(table.X[:, time] == usual_value(table.X[:, time], table.inputs[time]))
    return table.take(np.unique(np.column_stack([table.mix, table.study]), axis=0, return_index=True)[1])


def _by_model(table, tested, sign, rng):
    seen = table.take(tested)
    process = TrainingPlan(model="gp").regressor().fit(seen.X, seen.y, context=Context.of(seen)).fitted_
    merit = -sign * Posterior.of(process, table.X, table.study).draws(rng)
    hidden = np.setdiff1d(np.arange(len(table)), tested)
    X = np.nan_to_num(table.X[hidden])
    picks = most_expected_improvement(
        merit[:, hidden], merit[:, tested].max(axis=1), X / (np.ptp(X, axis=0) + 1e-12), BATCH
    )
    return hidden[picks.rows]


def _tests_needed(pick, tested, is_best):
    """Counted in whole batches, after the first ten."""
    while not is_best[tested].any():
        tested = np.r_[tested, pick(tested)]
    return len(tested) - START


def replay_table(table, seeds):
    """Starts that hold one of the best already need no picks, and are drawn again."""
    sign = -1 if higher_is_better(table.target.meaning) else 1
    is_best = sign * table.y <= np.quantile(sign * table.y, BEST_SHARE)
    water_binder = table.composition.water_binder.evaluate(np.nan_to_num(table.X))

    def in_order(order):
        return lambda tested: order[~np.isin(order, tested)][:BATCH]

    def one(rng):
        start = rng.choice(np.flatnonzero(~is_best), START, replace=False)
        driest = np.lexsort([rng.random(len(table)), water_binder.round(3)])
        return (
            _tests_needed(lambda tested: _by_model(table, tested, sign, rng), start, is_best),
            np.mean([_tests_needed(in_order(rng.permutation(len(table))), start, is_best) for _ in range(100)]),
            _tests_needed(in_order(driest), start, is_best),
        )

    return np.mean([one(np.random.default_rng(seed)) for seed in range(seeds)], axis=0)


def replay(arguments):
    print(f"{'table':20}{'mixes':>6}{'picks':>8}{'random':>8}{'low w/b':>9}{'picks/random':>14}")
    rows = []
    for path in sorted(path for path in arguments.folder.glob(arguments.only) if path.suffix.lower() in SUFFIXES):
        try:
            table = one_row_a_mix(training_table(open_dataset(path)))
            if len(table) < 2.5 * START:
                raise InputError("too few mixes at one age.")
            rows.append(needed := replay_table(table, arguments.seeds))
        except InputError as error:
            print(f"{path.stem:20}left out: {error}")
            continue
        picks, random, driest = needed
        print(f"{path.stem:20}{len(table):6}{picks:8.1f}{random:8.1f}{driest:9.1f}{picks / random:14.2f}", flush=True)
    picks, random, driest = np.mean(rows, axis=0)
    print(f"{'mean':26}{picks:8.1f}{random:8.1f}{driest:9.1f}{picks / random:14.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    studies = parser.add_subparsers(required=True)
    study = studies.add_parser("designs")
    study.add_argument("--seeds", type=int, default=100)
    study.add_argument("--law", choices=list(LAWS), action="append")
    study.add_argument("--model", choices=list(MODELS), default="auto")
    study.set_defaults(run=designs)
    study = studies.add_parser("replay")
    study.add_argument("folder", type=Path)
    study.add_argument("--seeds", type=int, default=20)
    study.add_argument("--only", default="*", help="a pattern of file names")
    study.set_defaults(run=replay)
    arguments = parser.parse_args()
    with threadpool_limits(1):
        arguments.run(arguments)


if __name__ == "__main__":
    main()
