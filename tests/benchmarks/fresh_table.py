"""A workbook from a law that is drawn afresh for each seed, so that nothing can have been tuned to it."""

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


def write_workbook(path, rows, seed):
    """Nine inputs, with each mix tested at two ages."""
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
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("Tests")
        sheet.write_row(0, 0, HEADERS)
        for row in range(2 * mixes):
            mix, age = row // 2, (28, 90)[row % 2]
            charge = level[mix] * (28 / age) ** (0.15 + ageing * fly_ash[mix]) * np.exp(rng.normal(0, 0.1))
            cement = ("CEM I 42.5", "CEM I 52.5", "CEM II/A-L")[kind[mix]]
            sheet.write_row(row + 1, 0, [f"M{mix + 1}", cement, *masses[mix], age, round(charge)])
    return path
