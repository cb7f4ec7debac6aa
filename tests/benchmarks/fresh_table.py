"""A table from a law that is drawn afresh for each seed, so that nothing can have been tuned to it."""

import csv

import numpy as np
import xlsxwriter

HEADERS = [
    "Mix",
    "Cement type",
    "Cement (kg/m³)",
    "Fly ash (kg/m³)",
    "Silica fume (kg/m³)",
    "Water (kg/m³)",
    "Superplasticiser (kg/m³)",
    "Sand (kg/m³)",
    "Coarse aggregate (kg/m³)",
    "Age (days)",
    "Charge passed (C)",
]
OTHER_TESTS = ["Compressive strength (MPa)", "Surface resistivity (kΩ·cm)", "Migration coefficient (10⁻¹² m²/s)"]
CEMENTS = ("CEM I 42.5", "CEM I 52.5", "CEM II/A-L")


def fresh_rows(rows, seed, other_tests=False, idle_columns=0):
    """The headers, then the rows: nine inputs, with each mix tested at two ages. Idle columns affect nothing."""
    rng = np.random.default_rng(seed)
    mixes = rows // 2
    kind, binder, ratio = rng.integers(0, 3, mixes), rng.uniform(300, 500, mixes), rng.uniform(0.32, 0.58, mixes)
    fly_ash = np.maximum(rng.uniform(-0.1, 0.35, mixes), 0)
    fume = np.maximum(rng.uniform(-0.05, 0.1, mixes), 0)
    admixture = binder * (0.6 - ratio) * rng.uniform(0.02, 0.05, mixes)
    paste = binder * ((1 - fly_ash - fume) / 3.15 + fly_ash / 2.25 + fume / 2.2 + ratio) + admixture / 1.1
    sand = rng.uniform(0.36, 0.46, mixes)
    amounts = [binder * (1 - fly_ash - fume), binder * fly_ash, binder * fume, binder * ratio, admixture]
    masses = np.column_stack([*amounts, (980 - paste) * sand * 2.62, (980 - paste) * (1 - sand) * 2.65]).round(1)
    power, by_ash, by_fume, ageing = rng.uniform([1.5, 0.5, 2, 0.4], [2.8, 1.8, 4, 1.0])
    level = (
        3800 * (ratio / 0.45) ** power * np.exp(rng.normal(0, 0.15, 3)[kind] - by_ash * fly_ash - by_fume * fume**0.6)
    )
    mix = np.arange(2 * mixes) // 2
    age = np.tile([28, 90], mixes)
    true_charge = level[mix] * (28 / age) ** (0.15 + ageing * fly_ash[mix])
    charge = true_charge * np.exp(rng.normal(0, 0.1, len(mix)))
    headers = list(HEADERS)
    numbers = [masses[mix], age, charge.round()]
    if other_tests:
        strength = 21 / ratio[mix] ** 1.1 * (1 - 0.4 * fly_ash[mix] + fume[mix]) * (age / 28) ** 0.12
        results = np.column_stack([strength, 32_000 / true_charge, (true_charge / 200) ** 0.9])
        headers += OTHER_TESTS
        numbers.append((results * np.exp(rng.normal(0, [0.05, 0.08, 0.12], results.shape))).round(2))
    headers += [f"Property {place + 1}" for place in range(idle_columns)]
    numbers.append(rng.uniform(10, 20, (mixes, idle_columns)).round(2)[mix])
    cells = np.column_stack(numbers).tolist()
    return [headers, *([f"M{each + 1}", CEMENTS[kind[each]], *row] for each, row in zip(mix, cells, strict=True))]


def write_rows(path, rows):
    """As a workbook or a csv file, by the suffix of `path`."""
    if path.suffix == ".csv":
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([_as_typed(cell) for cell in row] for row in rows)
        return path
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("Tests")
        for place, row in enumerate(rows):
            sheet.write_row(place, 0, row)
    return path


def write_workbook(path, rows, seed):
    return write_rows(path, fresh_rows(rows, seed))


def _as_typed(cell):
    return cell if isinstance(cell, str) else f"{cell:g}"
