"""Times the default model, as whole processes, beside a released Chlorcast, extra trees and CatBoost.

python -m tests.benchmarks.default_model --released CHECKOUT [--catboost FOLDER] [--only PART...] [--seed N]

CatBoost is no dependency: `pip install --no-deps --target FOLDER catboost six`. The public tools read the same
workbook, and make the same six fits, to the logarithm of the result, on every core. It takes about three minutes.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from core.storage.model_file import load_model
from tests.benchmarks.fresh_table import HEADERS, fresh_rows, write_rows

ROOT = Path(__file__).parents[2]
PARTS = ("100", "1000", "10000", "predict", "four", "wide", "window")
CURRENT = "Chlorcast"
PUBLIC_TOOL = """
import json, sys
import numpy as np, pandas as pd
{make}
table = pd.read_excel(sys.argv[1])
folds = np.load(sys.argv[2])
X = pd.get_dummies(table.iloc[:, 1:-1]).to_numpy(float)
y = table.iloc[:, -1].to_numpy(float)
predicted = np.empty(len(y))
for fold in np.unique(folds):
    hidden = folds == fold
    predicted[hidden] = np.exp(make().fit(X[~hidden], np.log(y[~hidden])).predict(X[hidden]))
make().fit(X, np.log(y))
print(json.dumps({{"validation": {{"mae": np.abs(predicted - y).mean()}}}}))
"""
MAKERS = {
    "extra trees": """from sklearn.ensemble import ExtraTreesRegressor
make = lambda: ExtraTreesRegressor(300, n_jobs=-1, random_state=0)""",
    "CatBoost": """from catboost import CatBoostRegressor
make = lambda: CatBoostRegressor(verbose=0, allow_writing_files=False)""",
}
IN_WINDOW = """
import json, pathlib, sys
from tests.benchmarks import in_window
data = pathlib.Path(sys.argv[1])
print(json.dumps({call}))
"""


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    output: str


class Benchmark:
    def __init__(self, arguments, folder):
        self.folder = folder
        self.seed = arguments.seed
        self.repeats = arguments.repeats
        self.checkouts = {CURRENT: ROOT, "released": arguments.released.resolve()}
        self.tools = [name for name in MAKERS if name != "CatBoost" or arguments.catboost or find_spec("catboost")]
        # An installed program has its bytecode, so each one may write its own in a run that is not timed.
        self.environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
        self.environment["CHLORCAST_HOME"] = str(folder)
        if arguments.catboost:
            self.environment["PYTHONPATH"] = str(arguments.catboost.resolve())

    def run(self, *words, folder=None, **environment):
        before = os.times()
        started = time.perf_counter()
        done = subprocess.run(
            [sys.executable, *map(str, words)],
            cwd=folder or self.folder,
            env=self.environment | environment,
            capture_output=True,
            encoding="utf-8",
        )
        seconds = time.perf_counter() - started
        if done.returncode:
            sys.exit(f"{words} failed: {done.stderr}")
        after = os.times()
        cpu_seconds = after.children_user + after.children_system - before.children_user - before.children_system
        return Run(seconds, cpu_seconds, done.stdout)

    def table(self, name, rows, **options):
        return write_rows(self.folder / name, fresh_rows(rows, self.seed, **options))

    def train(self, program, data):
        model = self.folder / f"{program} {data.stem}.chlormodel"
        return self.run(
            self.checkouts[program] / "main.py", "train", data, "--target", HEADERS[-1], "--out", model, "--json"
        )

    def warm_up(self):
        data = self.table("warm.xlsx", 40)
        for program in self.checkouts:
            self.train(program, data)
        for tool in self.tools:
            self.run("-c", MAKERS[tool])

    def public_tool(self, tool, data):
        """On the folds that Chlorcast drew. A row that it set aside is hidden with the first."""
        model = load_model(self.folder / f"{CURRENT} {data.stem}.chlormodel")
        held_out = model.validation.held_out("mix")
        folds = np.zeros(model.origin.rows_read, dtype=int)
        folds[model.table.rows[held_out.rows]] = held_out.fold
        np.save(self.folder / "folds.npy", folds)
        return self.run("-c", PUBLIC_TOOL.format(make=MAKERS[tool]), data, "folds.npy")

    def beside_public_tools(self, rows):
        data = self.table(f"{rows}.xlsx", rows)
        runs = {name: [] for name in (*self.checkouts, *self.tools)}
        for _ in range(self.repeats):
            for name, found in runs.items():
                found.append(self.train(name, data) if name in self.checkouts else self.public_tool(name, data))
        print_runs(f"train, {rows:,} rows", {name: middle(found) for name, found in runs.items()})

    def beside_released(self, title, data):
        print_runs(title, {program: self.train(program, data) for program in self.checkouts})

    def predict(self):
        mixes = write_rows(self.folder / "mixes.csv", [row[:-1] for row in fresh_rows(100_000, self.seed)])

        def run(program, data, *options):
            model = self.folder / f"{program} {data.stem}.chlormodel"
            if not model.exists():
                self.train(program, data)
            out = self.folder / "predicted.csv"
            out.unlink(missing_ok=True)
            done = self.run(self.checkouts[program] / "main.py", "predict", model, mixes, "--out", out, *options)
            return done._replace(output="")

        data = self.table("1000.xlsx", 1000)
        runs = {program: run(program, data) for program in self.checkouts}
        runs["with a limit"] = run(CURRENT, data, "--limit", 2000, "--age", 28)
        runs["four results"] = run(CURRENT, self.table("four.xlsx", 1000, other_tests=True))
        print_runs("predict 100,000 rows, csv to csv", runs)

    def four_results(self):
        runs = {
            "one result": self.train(CURRENT, self.table("1000.xlsx", 1000)),
            "four results": self.train(CURRENT, self.table("four.xlsx", 1000, other_tests=True)),
        }
        print_runs("train, 1,000 rows", runs)

    def window(self):
        """Each checkout drives its own window. The memory is the resident size of that and of its workers."""

        def ask(checkout, call, data):
            one_thread = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"), "1")
            script = IN_WINDOW.format(call=call)
            run = self.run("-c", script, data, folder=checkout, QT_QPA_PLATFORM="offscreen", **one_thread)
            return json.loads(run.output)

        print()
        data = self.table("1000.xlsx", 1000)
        for program, checkout in self.checkouts.items():
            (megabytes,) = ask(checkout, "in_window.memory_over_trainings(data, 2)", data)
            print(f"{program}: {megabytes:.0f} MB after training twice on 1,000 rows", flush=True)
        stops = ask(ROOT, "in_window.time_stopping(data, ['auto'])", self.table("10000.xlsx", 10_000))
        print(f"Stop, 10,000 rows: {stops['auto']:.2f} s until the workers have ended")


def middle(runs):
    return Run(median(run.seconds for run in runs), median(run.cpu_seconds for run in runs), runs[0].output)


def print_runs(title, runs):
    """Each ratio is to the first of the `runs`."""
    first = next(iter(runs.values()))
    for name, run in runs.items():
        error = f"{json.loads(run.output)['validation']['mae']:.1f}" if run.output else "–"
        ratio = run.seconds / first.seconds
        print(f"| {title} | {name} | {run.seconds:.2f} | {run.cpu_seconds:.1f} | {error} | {ratio:.2f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--released", type=Path, required=True, metavar="CHECKOUT")
    parser.add_argument("--catboost", type=Path, metavar="FOLDER", help="where it is installed, if not with Python")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--repeats", type=int, default=3, help="beside the public tools; the median is shown")
    parser.add_argument("--seed", type=int, default=time.time_ns() % 100_000, help="of the table's law; new each run")
    arguments = parser.parse_args()
    with TemporaryDirectory() as name:
        bench = Benchmark(arguments, Path(name))
        bench.warm_up()
        print(f"Seed {arguments.seed}, {os.cpu_count()} cores; public tools: {', '.join(bench.tools)}\n")
        print("| task | program | seconds | CPU seconds | held-out MAE (C) | time over the task's first |")
        print("| --- | --- | ---: | ---: | ---: | ---: |")
        for rows in (100, 1000):
            if str(rows) in arguments.only:
                bench.beside_public_tools(rows)
        if "10000" in arguments.only:
            bench.beside_released("train, 10,000 rows", bench.table("10000.xlsx", 10_000))
        if "wide" in arguments.only:
            bench.beside_released("train, 1,000 rows of 100 inputs", bench.table("wide.xlsx", 1000, idle_columns=91))
        if "four" in arguments.only:
            bench.four_results()
        if "predict" in arguments.only:
            bench.predict()
        if "window" in arguments.only:
            bench.window()


if __name__ == "__main__":
    main()
