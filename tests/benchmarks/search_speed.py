"""The papers' searches beside public libraries, on 70 rows of 9 inputs and one core; then both whole studies.

    python -m tests.benchmarks.search_speed [--peers FOLDER] [--only searches|studies]

The public libraries are installed, on first use, in an environment of their own. Searches are timed in processor
seconds, as the best of three; studies by the clock, on two cores.
"""

import argparse
import json
import os
import subprocess
import time
import venv
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from threadpoolctl import threadpool_limits

from core.concrete.columns import ColumnSpec
from core.data.grouping import mix_codes
from core.models.registry import MODELS
from core.optimizers.base import Box
from core.optimizers.registry import OPTIMIZERS
from core.training.choices import STUDIES, Choices
from core.training.train import TrainingData, train
from core.training.workers import Workers
from tests import made_up

PEERS = ("intelelm==1.3.0", "xanfis==1.1.0", "torch==2.13.0")
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


def table(rows):
    """The made-up table, with two more inputs to make the papers' nine."""
    plain = made_up.table(mixes=30).take(np.arange(rows))
    inputs = (*plain.inputs, ColumnSpec(header="Admixture"), ColumnSpec(header="Absorption"))
    X = np.column_stack([plain.X, np.random.default_rng(0).random((30, 2))[plain.mix]])
    return plain.replace(inputs=inputs, X=X, mix=mix_codes(X, inputs))


def public_times(folder, X, y):
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        venv.create(folder, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", *PEERS], check=True)
    command, rows = [python, "-P", Path(__file__).with_name("public_searches.py")], json.dumps([X.tolist(), y.tolist()])
    return json.loads(subprocess.check_output(command, input=rows, text=True, env=os.environ | ONE_THREAD))


def our_time(model, optimizer, X, y):
    """The whole fit, and not only its search."""
    regressor, times = MODELS[model].load()(optimizer, "published"), []
    for _ in range(3):
        started = time.process_time()
        regressor.fit(X, y)
        times.append(time.process_time() - started)
    return min(times), regressor.evaluations_


def plain_forest_time(X, y):
    """The same search with a new scikit-learn forest for every candidate."""

    def objective(candidates):
        forests = (
            RandomForestRegressor(trees, min_samples_leaf=leaf, max_features=1 / 3, random_state=0).fit(X, y)
            for leaf, trees in candidates.astype(int)
        )
        return np.array([np.sqrt(np.mean((forest.predict(X) - y) ** 2)) for forest in forests])

    whale, started = OPTIMIZERS["woa"].load(), time.process_time()
    box = Box(np.array([1.0, 1.0]), np.array([10.999, 100.999]))
    *_, last = whale(whale.Settings(), "published").search(objective, box, np.random.default_rng(0))
    return time.process_time() - started, last.evaluations


def searches(folder):
    rows = table(70)
    X, y = ((values - values.min(axis=0)) / np.ptp(values, axis=0) for values in (rows.X, rows.y))
    public = public_times(folder, X, y) | {"scikit-learn": plain_forest_time(X, y)}
    races = [
        ("elm", "woa", "intelelm"),
        ("anfis", "pso", "xanfis"),
        ("anfis", "cfa", "xanfis"),
        ("forest", "woa", "scikit-learn"),
    ]
    for model, optimizer, peer in races:
        ours, theirs = (1e6 * seconds / count for seconds, count in (our_time(model, optimizer, X, y), public[peer]))
        print(
            f"{optimizer}-{model}: {ours:.1f} µs a candidate; {peer} {theirs:.0f} µs; {theirs / ours:.1f} times as fast"
        )


def studies():
    data, workers = TrainingData(table(88)), Workers(2)
    try:
        for paper in STUDIES:
            for preset in ("recommended", "published"):
                started = time.perf_counter()
                models = train(data, Choices().as_study(paper).replace(preset=preset).plans(), workers=workers)
                print(f"{paper} study, {preset}: {len(models)} models in {time.perf_counter() - started:.1f} s")
    finally:
        workers.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", type=Path, default=Path(__file__).parents[2] / "build" / "peers")
    parser.add_argument("--only", choices=["searches", "studies"])
    arguments = parser.parse_args()
    os.environ.update(ONE_THREAD)
    with threadpool_limits(1):
        if arguments.only != "studies":
            searches(arguments.peers)
        if arguments.only != "searches":
            studies()


if __name__ == "__main__":
    main()
