"""A made-up laboratory's two-sheet workbook. `python -m tests.made_up_laboratory` writes the start screen's example."""

from datetime import date, timedelta

import numpy as np
from openpyxl import Workbook
from openpyxl.styles import Font

from resources import RESOURCES
from tests import made_up

RECIPE = [spec.header for spec in made_up.SPECS[:6]]
RESULTS = [
    *(f"Charge passed {age} d {specimen} (C)" for age in (28, 56) for specimen in "AB"),
    "Surface resistivity 7 d (kΩ·cm)",
    "Surface resistivity 28 d (kΩ·cm)",
    "Compressive strength 28 d (MPa)",
]
CHARGE_TIMES_RESISTIVITY = 32_000


def programme(mixes=36, seed=0, change=1.0, scatter=0.12):
    """The recipes, and a row of `RESULTS` for each. `change` multiplies how permeable every concrete is.

    `scatter` is that between castings.
    """
    rng = np.random.default_rng(seed)
    recipes = made_up.table(mixes=mixes, ages=(28,), seed=seed).X[:, :6].round()
    casting = change * rng.lognormal(0, scatter, mixes)

    def charge(age):
        return made_up.true_charge(np.c_[recipes, np.full(mixes, age)]) * casting

    cement, fly_ash, slag, water = recipes.T[:4]
    strength = 15.5 * (water / (cement + 0.5 * fly_ash + 0.85 * slag)) ** -1.3 * rng.lognormal(0, 0.05, mixes)
    charges = [(charge(age) * rng.lognormal(0, 0.06, mixes)).round() for age in (28, 28, 56, 56)]
    readings = [(CHARGE_TIMES_RESISTIVITY / charge(age) * rng.lognormal(0, 0.04, mixes)).round(1) for age in (7, 28)]
    return recipes, np.column_stack([*charges, *readings, strength.round(1)])


def write(path, *later, first=0, dated=True, **options):
    """A mix a week, from week `first`. `later` are the options of further programmes, which follow on."""
    recipes, results = map(np.vstack, zip(*(programme(**each) for each in (options, *later)), strict=True))
    book = Workbook()
    mixes = book.active
    mixes.title = "Made-up mixes"
    mixes.append(["Mix", "Date cast", *RECIPE])
    tests = book.create_sheet("Made-up results")
    tests.append(["Mix", *RESULTS])
    for number, (recipe, measured) in enumerate(zip(recipes.tolist(), results.tolist(), strict=True), first):
        name = f"Made-up {number + 1}"
        mixes.append([name, date(2026, 1, 5) + timedelta(weeks=number), *recipe])
        tests.append([name, *measured])
    if not dated:
        mixes.delete_cols(2)
    for sheet in book:
        for cell in sheet[1]:
            cell.font = Font(bold=True)
            sheet.column_dimensions[cell.column_letter].width = max(len(cell.value) + 2, 12)
    book.save(path)
    return path


if __name__ == "__main__":
    write(RESOURCES / "examples" / "made-up-charge.xlsx")
