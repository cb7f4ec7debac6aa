"""How many tested mixes the best public tool needs to match Auto with a few.

    python -m tests.benchmarks.first_mixes PROGRAMMES.csv...

Each file has the inputs, then the result, then `programme` and `order`. Every method learns from a programme's first
mixes, and all are scored on the same ones: those after the tenth. An error is the mean absolute error of the logarithm,
as a geometric mean over the programmes.
"""

import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from core.importing.build import open_dataset
from core.importing.options import ReadOptions
from core.importing.programme import training_table
from core.models.auto import Auto
from core.models.fitted import Context

MOST = 10
KERNEL = ConstantKernel() * Matern(nu=2.5) + WhiteKernel(0.1)
PEERS = {
    "mean": DummyRegressor(),
    "ridge": make_pipeline(StandardScaler(), RidgeCV(np.logspace(-2, 2, 9))),
    "extra trees": ExtraTreesRegressor(100, random_state=0),
    "Gaussian process": make_pipeline(StandardScaler(), GaussianProcessRegressor(KERNEL, normalize_y=True)),
}


def programmes(path):
    """Each long enough one's table, and the order of its rows."""
    for _, rows in pd.read_csv(path).groupby("programme"):
        if rows["order"].max() >= MOST + 2:
            with tempfile.TemporaryDirectory() as folder:
                file = Path(folder) / "programme.csv"
                rows.iloc[:, :-2].to_csv(file, index=False)
                table = training_table(open_dataset(file, ReadOptions(target=rows.columns[-3])))
            yield table, rows["order"].to_numpy()[table.rows]


def main(paths):
    warnings.simplefilter("ignore")
    errors = []
    for table, order in (each for path in paths for each in programmes(path)):
        hidden = table.take(order >= MOST)
        for mixes in range(3, MOST + 1):
            seen = table.take(order < mixes)
            found = {name: peer.fit(seen.X, np.log(seen.y)).predict(hidden.X) for name, peer in PEERS.items()}
            if mixes in (3, 5):
                found["Auto"] = np.log(Auto().fit(seen.X, seen.y, context=Context.of(seen)).predict(hidden.X))
            errors += [(name, mixes, np.log(np.abs(logs - np.log(hidden.y)).mean())) for name, logs in found.items()]
    frame = pd.DataFrame(errors, columns=["method", "mixes", "error"])
    print((frame["method"] == "Auto").sum() // 2, "programmes")
    print(np.exp(frame.pivot_table("error", "mixes", "method")).round(3))


if __name__ == "__main__":
    main(sys.argv[1:])
