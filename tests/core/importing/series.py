"""A series of ordinary mixes, by column, to which a test adds the column that it is about."""

import numpy as np

from core.importing.questions import open_questions
from tests.core.importing.sheets import read

COUNT = 16
RANDOM = np.random.default_rng(11)
CEMENT = RANDOM.integers(300, 430, COUNT)
WATER = RANDOM.integers(150, 190, COUNT)
SAND = RANDOM.integers(700, 800, COUNT)
GRAVEL = RANDOM.integers(1000, 1100, COUNT)
CHARGE = (9000 * (WATER / CEMENT) ** 1.5 * RANDOM.lognormal(0, 0.1, COUNT)).round().astype(int)
STRENGTH = (27 * (CEMENT / WATER - 0.5) + RANDOM.normal(0, 2, COUNT)).round(1)
NOISE = RANDOM.normal(0, 1, COUNT)
PASTE = {"Cement (kg/m3)": CEMENT, "Water (kg/m3)": WATER}
RECIPE = PASTE | {"Sand (kg/m3)": SAND, "Gravel (kg/m3)": GRAVEL}
BARE = {"Cement": CEMENT, "Water": WATER, "Sand": SAND, "Gravel": GRAVEL}
RESULT = {"Charge passed (C)": CHARGE}


def cycle(*levels):
    return [levels[row % len(levels)] for row in range(COUNT)]


def rows_of(columns):
    return [list(columns), *zip(*(np.array(cells, object).tolist() for cells in columns.values()), strict=True)]


def table(columns, **options):
    return read(rows_of(columns), **options)


def spec_of(dataset, header):
    return next(column.spec for column in dataset.columns if column.spec.header == header)


def role_of(dataset, header):
    return next(column.role for column in dataset.columns if column.spec.header == header)


def asked(dataset):
    return [question.answers for question in open_questions(dataset)]
