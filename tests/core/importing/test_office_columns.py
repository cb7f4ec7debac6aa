"""Columns that record the laboratory's business or its apparatus are no inputs."""

import pytest

from core.importing.options import ColumnChoice
from tests.core.importing.sheets import column, read

RECIPES = [[300 + 10 * mix, 0.5 - 0.01 * mix, 2000 - 70 * mix + 200 * (mix % 3)] for mix in range(12)]


def with_column(header, values, **options):
    rows = [[*recipe, values[place % len(values)]] for place, recipe in enumerate(RECIPES)]
    return column(read([["Cement (kg/m3)", "w/b", "Charge (C)", header], *rows], **options), header)


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("Client", ["Acme", "Borealis"]),
        ("Client name", list("ABCDEFGHIJKL")),
        ("Cost (EUR/m3)", [80, 95, 110]),
        ("Job no.", [4410, 4471]),
        ("Cell", [1, 2, 3, 4]),
        ("Channel no", ["A", "B"]),
    ],
)
def test_it_is_not_used(header, values):
    assert with_column(header, values).role == "ignored"


@pytest.mark.parametrize(
    ("header", "values"),
    [("CO2 (%)", [0, 5, 20]), ("Carbon nanotubes (kg/m3)", [0, 0.2, 0.4]), ("Cell voltage (V)", [30, 60])],
)
def test_a_cause_with_a_like_name_is_an_input(header, values):
    assert with_column(header, values).role == "input"


def test_the_user_may_still_make_it_an_input():
    chosen = {"Cement supplier": ColumnChoice(role="input")}
    assert with_column("Cement supplier", ["North", "South"], columns=chosen).role == "input"
