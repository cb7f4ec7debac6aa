"""Whether designs meet a whole specification as often as they claim.

    python -m tests.benchmarks.whole_specification [--seeds 40] [--model auto]

It trains on 60 mixes of a made-up law with two results, designs for 90% confidence, and casts the leanest mix.
"""

import argparse
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from core.concrete.columns import ColumnSpec
from core.design.design import design
from core.design.request import DesignRequest
from core.importing.dataset import Column, Dataset
from core.importing.programme import programme_of
from core.prediction.specification import Requirement
from core.training.model_set import ModelSet
from core.training.plan import TrainingPlan
from core.training.train import TrainingData, train
from tests import made_up, mix_tables
from tests.benchmarks.design_quality import LAWS
from tests.specifications import all_of, charge, specified_strength

MIXES, CASTINGS = 60, 20_000
SCATTERS = (0.12, 0.06)
STRENGTH = ColumnSpec(header="Strength at 28 d (MPa)", meaning="compressive_strength", unit="MPa", age=28)
MARGIN = 8.3


class Case(NamedTuple):
    """`correlation` is between one casting's errors in charge and in strength."""

    law: str
    limit: float
    strength: float
    correlation: float


CASES = {
    "strength binds": Case("ternary", 1400, 32, 0.0),
    "both bind, errors opposed": Case("binary", 1950, 25, -0.6),
    "both bind, errors alike": Case("ternary", 1000, 25, 0.6),
    "an addition turns harmful": Case("curved", 2000, 30, -0.3),
}


def cast(case, X, rng):
    """A charge and a strength for each row."""
    errors = rng.multivariate_normal([0, 0], [[1, case.correlation], [case.correlation, 1]], len(X)) * SCATTERS
    return LAWS[case.law].charge(X) * np.exp(errors[:, 0]), mix_tables.true_strength(X) * np.exp(errors[:, 1])


def whole_specification(name, model_name, seed):
    case, rng = CASES[name], np.random.default_rng(seed)
    X = LAWS[case.law].mixes(rng.random((MIXES, 5))).round(1)
    charges, strengths = cast(case, X, rng)
    columns = [Column(spec, "input", values) for spec, values in zip(made_up.SPECS, X.T, strict=True)]
    columns += [Column(made_up.CHARGE, "target", charges.round()), Column(STRENGTH, "result", strengths.round(1))]
    dataset = Dataset("law", "law", tuple(columns), tuple(map(str, range(MIXES))), np.zeros(MIXES, dtype=bool))
    programme = programme_of(dataset)
    (model,) = train(TrainingData.of(dataset, programme).with_other_tests(programme), [TrainingPlan(model=model_name)])
    ratio = Requirement(subject="water_binder", most=0.45)
    specification = all_of(charge(case.limit, age=28), specified_strength(case.strength, age=28), ratio)
    found = design(ModelSet.of(model), specification, DesignRequest())
    charges, strengths = cast(case, np.repeat(found.mixes.X[:1], CASTINGS, axis=0), rng)
    meets = (
        (charges <= case.limit) & (strengths >= case.strength + MARGIN) & (found.mixes.water_binder[0] <= 0.45 + 1e-9)
    )
    return {
        "found a mix": found.met,
        "CO2": found.mixes.co2[0],
        "claimed chance": found.compliance.chance[0],
        "true chance of meeting all": meets.mean(),
        "true chance of the charge": np.mean(charges <= case.limit),
        "true chance of the strength": np.mean(strengths >= case.strength + MARGIN),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, default=40)
    parser.add_argument("--model", default="auto")
    parser.add_argument("--case", choices=list(CASES), action="append")
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()
    with threadpool_limits(1):
        for name in arguments.case or CASES:
            runs = [
                whole_specification(name, arguments.model, seed)
                for seed in range(arguments.first_seed, arguments.first_seed + arguments.seeds)
            ]
            print(f"{name}, {len(runs)} seeds")
            for measure in runs[0]:
                values = np.array([run[measure] for run in runs], dtype=float)
                print(f"  {measure}: mean {values.mean():.3f}, least {values.min():.3f}", flush=True)


if __name__ == "__main__":
    main()
