"""Tables that follow a made-up law, for tests and benchmarks."""

import csv

import numpy as np

from core.concrete.columns import ColumnSpec
from core.importing.dataset import Column, Dataset
from core.importing.programme import training_table

SPECS = (
    ColumnSpec(header="Cement (kg/m3)", meaning="cement", unit="kg/m3"),
    ColumnSpec(header="Fly ash (kg/m3)", meaning="fly_ash", unit="kg/m3"),
    ColumnSpec(header="Slag (kg/m3)", meaning="slag", unit="kg/m3"),
    ColumnSpec(header="Water (kg/m3)", meaning="water", unit="kg/m3"),
    ColumnSpec(header="Sand (kg/m3)", meaning="fine_aggregate", unit="kg/m3"),
    ColumnSpec(header="Coarse aggregate (kg/m3)", meaning="coarse_aggregate", unit="kg/m3"),
    ColumnSpec(header="Age (days)", meaning="age", unit="d"),
)
CHARGE = ColumnSpec(header="Charge passed (C)", meaning="charge_passed", unit="C")


def true_charge(X):
    cement, fly_ash, slag, water, _, _, age = X.T
    binder = cement + fly_ash + slag
    ageing = 0.15 + 0.8 * fly_ash / binder + 0.3 * slag / binder
    return 3500 * (water / binder / 0.45) ** 2.2 * np.exp(-(1.2 * fly_ash + 2 * slag) / binder) * (28 / age) ** ageing


def dataset(mixes=30, ages=(28, 56, 90), studies=0, scatter=0.08, seed=0, batch=0.0):
    """`scatter` is that of a test; `batch` is more of it, which all the tests of a mix share."""
    rng = np.random.default_rng(seed)
    binder = rng.uniform(300, 480, mixes)
    fly_ash, slag = binder * rng.uniform(0, 0.3, mixes), binder * rng.uniform(0, 0.4, mixes)
    cement, water = binder - fly_ash - slag, binder * rng.uniform(0.34, 0.55, mixes)
    room = 980 - cement / 3.15 - fly_ash / 2.25 - slag / 2.87 - water
    sand = rng.uniform(0.36, 0.46, mixes)
    recipes = np.column_stack([cement, fly_ash, slag, water, room * sand * 2.62, room * (1 - sand) * 2.65]).round(1)
    mix = np.repeat(np.arange(mixes), len(ages))
    X = np.column_stack([recipes[mix], np.tile(ages, mixes)])
    noise = scatter * (0.6 * rng.normal(size=mixes)[mix] + 0.8 * rng.normal(size=len(mix)))
    columns = [Column(spec, "input", values) for spec, values in zip(SPECS, X.T, strict=True)]
    if studies:
        noise += rng.normal(0, 0.3, studies)[mix % studies]
        names = tuple(f"Lab {index + 1}" for index in range(studies))
        columns.insert(0, Column(ColumnSpec(header="Study", categories=names), "study", (mix % studies).astype(float)))
    noise += rng.normal(0, batch, mixes)[mix]
    columns.append(Column(CHARGE, "target", (true_charge(X) * np.exp(noise)).round()))
    names = tuple(f"Row {row + 2}" for row in range(len(mix)))
    return Dataset("made-up.csv", "made-up", tuple(columns), names, np.zeros(len(mix), dtype=bool))


def table(**options):
    return training_table(dataset(**options))


def write_csv(path, **options):
    data = dataset(**options)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(column.spec.header for column in data.columns)
        writer.writerows(zip(*(column.shown() for column in data.columns), strict=True))
    return path
