"""Sheets to predict that hold more, or other things, than the model's own columns."""

from dataclasses import replace

import numpy as np
import pytest

from core.concrete.columns import ColumnSpec
from core.importing.dataset import Column
from core.prediction.sheets import predict_typed
from core.prediction.verdicts import check_sheet
from core.prediction.what_if import typical_mix
from core.training.train import TrainingData, train
from tests import made_up
from tests.core.prediction.test_withheld_chances import AGE, CHARGE, predicted
from tests.specifications import charge_limit, verdicts
from tests.trained import quick_plan, trained


def usual():
    return typical_mix(trained("gp")).values


def with_chances(rows):
    return np.isfinite(predicted(trained("gp"), rows).compliance.chance).tolist()


def test_curings_that_each_appear_once_are_not_names():
    rows = [usual() | {"Curing": curing} for curing in ("Steam 60C", "Moist room", "Air")]
    assert with_chances(rows) == [False, True, False]


@pytest.mark.parametrize(
    ("header", "ordinary", "other"),
    [
        ("Calcium nitrite", "no", "yes"),
        ("Metakaolin", "none", "yes"),
        ("Cement type", "CEM I 42.5", "CEM III/B"),
        ("Aggregate type", "Granite", "Lightweight"),
    ],
)
def test_an_untested_material_in_words_gets_no_chance(header, ordinary, other):
    assert with_chances([usual() | {header: ordinary}, usual() | {header: other}]) == [True, False]


def test_mixes_named_like_summaries_that_share_the_usual_recipe_are_predicted():
    richer = usual() | {"Cement (kg/m3)": usual()["Cement (kg/m3)"] + 20}
    leaner = usual() | {"Cement (kg/m3)": usual()["Cement (kg/m3)"] - 35}
    recipes = {"A": usual(), "B": richer, "C": usual(), "D": leaner, "Max": usual(), "Total": usual()}
    sheet = predicted(trained("gp"), [{"Mix": name} | recipe for name, recipe in recipes.items()])
    assert list(sheet.names) == list(recipes)


def test_a_reading_that_cannot_be_the_tests_does_not_pass():
    expected = predicted(trained("gp"), [usual()]).predictions.value[0]
    rows = [usual() | {CHARGE: round(expected * share)} for share in (0.1, 0.9)]
    slipped, ordinary = verdicts(predicted(trained("gp"), rows, charge_limit(2 * expected)))
    assert "not judged" in slipped
    assert "passes" in ordinary


def test_an_early_result_counts_although_its_specimen_has_another_diameter():
    data = made_up.dataset()
    diameters = np.random.default_rng(0).normal(100, 0.4, len(data)).round(1)
    data = replace(data, columns=(*data.columns, Column(ColumnSpec(header="Diameter"), "input", diameters)))
    (model,) = train(TrainingData.of(data), [quick_plan("gp")])
    mix = typical_mix(model).values
    rows = [mix | {AGE: 28, "Diameter": 99.8, CHARGE: 6000}, mix | {AGE: 90, "Diameter": 100.2, CHARGE: ""}]
    sheet = predicted(model, rows, early=True)
    assert model.early.mixes == 30
    assert "surprise" in sheet.predictions.notes[1]
    assert np.isnan(sheet.compliance.chance[1])


def test_a_mix_with_a_guessed_input_gets_no_chance_wherever_it_goes():
    model = trained("gp")
    mix = typical_mix(model).replace(guessed=("Zeta",))
    sheet = check_sheet(model, predict_typed(model, [mix]), charge_limit(2000, age=90))
    assert np.isnan(sheet.compliance.chance).all()
    assert "Zeta" in sheet.predictions.notes[0]
