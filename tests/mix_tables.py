"""The made-up mixes in the other ways in which laboratories write them down, each as a csv file and a model."""

import csv
import tempfile
from functools import cache
from pathlib import Path

import numpy as np

from core.importing.reading import read_workbook
from core.project.preparation import prepare
from core.project.state import ProjectState, TrainingRun
from core.training.plan import TrainingPlan
from core.training.train import train
from tests import made_up


def true_strength(X):
    return 95 * np.exp(-1.9 * X[:, 3] / (X[:, 0] + 0.3 * X[:, 1] + 0.7 * X[:, 2])) * (X[:, 6] / 28) ** 0.15


def columns(kind):
    table, rng = made_up.table(mixes=40, ages=(28, 56)), np.random.default_rng(1)
    cement, fly_ash, slag, water, sand, coarse, age = table.X.T
    binder, share = cement + fly_ash + slag, rng.choice([0, 25, 50, 100], 40)[table.mix]
    masses = dict(zip((spec.header for spec in made_up.SPECS), table.X.T, strict=True))
    ratio, recycled = (water / binder).round(2), (0.9 * coarse * share / 100).round()
    kinds = {
        "masses": masses,
        "ratios": masses | {"w/c": ratio, "Total binder (kg/m3)": binder.round(1)},
        "strength": masses | {"Strength (MPa)": (true_strength(table.X) * rng.normal(1, 0.03, len(age))).round(1)},
        "pounds": {
            h.replace("kg/m3", "lb/yd3"): v if "Age" in h else (v / 0.5932764).round() for h, v in masses.items()
        },
        "recycled": masses
        | {"Coarse aggregate (kg/m3)": (coarse * (1 - share / 100)).round(), "Recycled aggregate (kg/m3)": recycled},
        "recycled share": masses | {"RCA (%)": share},
        "part": {header: values for header, values in masses.items() if "Coarse" not in header},
        "one ratio": masses | {"Water (kg/m3)": (0.45 * binder).round(4)},
        "shares": {
            "Study": np.array(["North", "South"])[table.mix % 2],
            "Cement type": np.array(["CEM I", "CEM I", "CEM II"])[table.mix % 3],
            "Cement (%)": 100 - (100 * fly_ash / binder).round() - (100 * slag / binder).round(),
            "Fly ash (%)": (100 * fly_ash / binder).round(),
            "Slag (%)": (100 * slag / binder).round(),
            "w/b": ratio,
            "Age (days)": age,
        },
        "unknown": {"Alpha": cement, "Beta": water, "Gamma": sand},
    }
    return kinds[kind] | {made_up.CHARGE.header: table.y}


def write_csv(path, kind):
    found = columns(kind)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([found, *zip(*found.values(), strict=True)])
    return path


@cache
def project(kind, model="gp"):
    """The work, with a trained model, and its prepared data."""
    with tempfile.TemporaryDirectory() as folder:
        state = ProjectState(workbook=read_workbook(write_csv(Path(folder) / "mixes.csv", kind)))
    prepared = prepare(state)
    models = train(prepared.data, [TrainingPlan(model=model)])
    return state.model_copy(update={"results": TrainingRun(models=tuple(models))}), prepared


def model(kind, name="gp"):
    return project(kind, name)[0].model


def shorten_search(monkeypatch):
    for name, value in {
        "search.INITIAL_POPULATION": 200,
        "search.GENERATIONS": 10,
        "next_tests.CANDIDATES": 200,
    }.items():
        monkeypatch.setattr(f"core.design.{name}", value)
