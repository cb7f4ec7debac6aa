"""Times IntelELM and X-ANFIS for search_speed.py, in the environment that it makes for them.

Reads rows as JSON from standard input, and prints each search's processor seconds and evaluations.
"""

import json
import sys
import time

import numpy as np
import torch
from intelelm import MhaElmRegressor
from xanfis import BioAnfisRegressor


def timed(family, X, y, **settings):
    class Counted(family):
        evaluations = 0

        def objective_function(self, solution=None):
            Counted.evaluations += 1
            return super().objective_function(solution)

    model = Counted(obj_name="RMSE", seed=0, verbose=False, **settings)
    started = time.process_time()
    model.fit(X, y)
    return time.process_time() - started, Counted.evaluations


def main():
    torch.set_num_threads(1)
    X, y = map(np.array, json.load(sys.stdin))
    elm = {"layer_sizes": (28,), "act_name": "sigmoid", "optim": "OriginalWOA"}
    anfis = {"num_rules": 10, "mf_class": "Gaussian", "optim": "OriginalPSO"}
    searches = {
        "intelelm": (MhaElmRegressor, elm | {"optim_params": {"pop_size": 30, "epoch": 100}}),
        # Its cost for each candidate is steady, so 20 generations stand for the 1,000.
        "xanfis": (BioAnfisRegressor, anfis | {"optim_params": {"pop_size": 100, "epoch": 20}}),
    }
    best = {name: min(timed(family, X, y, **given) for _ in range(3)) for name, (family, given) in searches.items()}
    print(json.dumps(best))


if __name__ == "__main__":
    main()
