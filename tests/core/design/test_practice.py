from functools import cache

import numpy as np
import pytest

from core.concrete.columns import ColumnSpec
from core.design.design import design
from core.design.request import DesignRequest, Range
from core.design.wording import words_of
from core.importing.dataset import Column, Dataset
from core.training.model_set import ModelSet
from core.training.plan import TrainingPlan
from core.training.train import TrainingData, train
from tests import made_up, mix_tables
from tests.specifications import charge_limit

NAMES = {"Cement": "cement", "Fly ash": "fly_ash", "Water": "water", "SP": "superplasticiser"}
STUDIES = ("Plain", "Bold", "Third", "Fourth", "Fifth", "Sixth")


@pytest.fixture(autouse=True)
def short_search(monkeypatch):
    mix_tables.shorten_search(monkeypatch)


@cache
def literature():
    """Only the study Bold has little cement and water, and it reports no superplasticiser."""
    rng, study = np.random.default_rng(0), np.arange(72) % 6
    is_bold = study == 1
    binder = np.where(is_bold, rng.uniform(250, 340, 72), rng.uniform(310, 450, 72))
    share = np.where(is_bold, rng.uniform(0.45, 0.65, 72), rng.uniform(0, 0.45, 72))
    water = np.where(is_bold, rng.uniform(110, 140, 72), rng.uniform(140, 180, 72))
    dose = np.where(is_bold, 0, 0.0003 * (180 - water) * binder)
    X = np.column_stack([binder * (1 - share), binder * share, water, dose]).round(1)
    y = 4000 * (water / binder / 0.45) ** 2 * np.exp(-2.5 * share + 0.08 * rng.normal(size=72))
    specs = [ColumnSpec(header=name, meaning=meaning, unit="kg/m3") for name, meaning in NAMES.items()]
    columns = [Column(spec, "input", values) for spec, values in zip(specs, X.T, strict=True)]
    columns.append(Column(ColumnSpec(header="Study", meaning="study", categories=STUDIES), "study", study * 1.0))
    columns.append(Column(made_up.CHARGE, "target", y.round()))
    data = Dataset("papers", "papers", tuple(columns), tuple(map(str, range(72))), np.zeros(72, dtype=bool))
    return train(TrainingData.of(data), [TrainingPlan(model="gp")])[0]


def designed(study=None, **ranges):
    ranges = {name: Range(low=low, high=high) for name, (low, high) in ranges.items()}
    return design(ModelSet(literature()), charge_limit(2500), DesignRequest(study=study, ranges=ranges))


@pytest.mark.parametrize("study", [None, "Plain"])
def test_other_peoples_extreme_mixes_are_not_proposed(study):
    found = designed(study)
    cement, fly_ash, water, dose = found.mixes.X.T
    binder = cement + fly_ash
    assert found.met
    assert (cement >= 150).all()
    assert (binder >= 300).all()
    assert (water >= 130).all()
    assert (fly_ash <= 0.5 * binder).all()
    half_of_the_most_tested = literature().table.X[:, 3].max() / 2
    assert (dose >= 0.95 * np.minimum(0.0002 * (170 - water) * binder, half_of_the_most_tested)).all()
    assert "usual practice" in dict(words_of(found).assumptions)["Cement content (kg/m³)"]
    assert found.tested.X[found.best_tested, 0] >= 150
    assert "Beyond" not in " ".join(words_of(found).cautions)


def test_what_a_laboratory_has_cast_itself_is_allowed_with_a_caution():
    found = designed("Bold")
    assert found.mixes.X[0, 0] < 120
    assert "Cement content (kg/m³) under 150" in " ".join(words_of(found).cautions)


def test_a_range_replaces_its_limit_and_the_others_give_way_only_as_far_as_they_must():
    cement, fly_ash, water, _ = designed(Cement=(125, 125)).mixes.X.T
    assert (cement == 125).all()
    assert (water >= 130).all()
    assert (cement + fly_ash >= 270).all()


def test_of_mixes_as_lean_a_very_dry_one_does_not_come_first():
    found = designed("Bold", Cement=(130, 130), **{"Fly ash": (170, 170), "SP": (0, 0)})
    assert found.met
    assert found.mixes.X[0, 2] >= 130
