from dataclasses import replace

import numpy as np
import pytest

from core.common.errors import InputError
from core.concrete.columns import ColumnSpec
from core.design.design import design
from core.design.request import DesignRequest
from core.design.wording import words_of
from core.export.mix_files import save_mixes
from core.importing.dataset import Column
from core.importing.programme import training_table
from core.prediction.findings import Verdict
from core.prediction.sheets import predict_typed
from core.prediction.specification import Requirement
from core.prediction.verdicts import check_sheet
from core.storage.specifications import presets
from core.training.model_set import ModelSet
from core.training.train import TrainingData, train
from tests import made_up, mix_tables
from tests.benchmarks.whole_specification import whole_specification
from tests.specifications import average_strength, charge_limit
from tests.trained import quick_plan

STRENGTH = ColumnSpec(header="Strength (MPa)", meaning="compressive_strength", unit="MPa")
LIMIT = charge_limit(2500)


@pytest.fixture(autouse=True)
def short_search(monkeypatch):
    mix_tables.shorten_search(monkeypatch)


def strength_model(without=""):
    data = made_up.dataset()
    inputs = data.with_role("input")
    strengths = mix_tables.true_strength(np.column_stack([column.values for column in inputs]))
    columns = [column for column in inputs if column.spec.meaning != without]
    table = training_table(replace(data, columns=(*columns, Column(STRENGTH, "target", strengths))))
    return train(TrainingData(table), [quick_plan("empirical", "none")])[0]


def test_a_strength_model_of_another_file_holds_its_requirement():
    models = ModelSet(mix_tables.model("masses"), (strength_model(),))
    found = design(models, LIMIT.plus(average_strength(40)), DesignRequest())
    assert "all of the specification" in words_of(found).summary
    assert (mix_tables.true_strength(found.mixes.X) > 39).all()


def test_no_strength_is_claimed_for_an_addition_that_its_model_never_saw():
    models = ModelSet(mix_tables.model("masses"), (strength_model(without="slag"),))
    with pytest.raises(InputError, match="strength cannot be checked"):
        design(models, LIMIT.plus(average_strength(25)), DesignRequest())


def test_every_requirement_of_the_recipe_is_kept():
    specification = LIMIT.plus(
        Requirement(subject="water_binder", most=0.4),
        Requirement(subject="binder", unit="lb/yd3", least=650),
        Requirement(subject="slag", unit="%", most=15),
        Requirement(subject="all_additions", unit="%", most=30),
    )
    found = design(ModelSet(mix_tables.model("masses")), specification, DesignRequest())
    cement, fly_ash, slag, water = found.mixes.X.T[:4]
    binder = cement + fly_ash + slag
    assert found.met
    assert (water / binder <= 0.4).all()
    assert (binder >= 650 * 0.5932764).all()
    assert (slag / binder <= 0.15).all()
    assert (cement / binder >= 0.7).all()
    assert (found.compliance.overall == Verdict.LIKELY).all()


def test_what_cannot_be_checked_is_named_and_no_design_is_marked_as_meeting_it_all(tmp_path):
    slump = Requirement(subject="slump", unit="mm", least=75, most=150)
    found = design(ModelSet(mix_tables.model("masses")), LIMIT.plus(slump), DesignRequest())
    save_mixes(found, 20, tmp_path / "mixes.csv")
    assert "what could be checked" in words_of(found).summary
    assert (found.compliance.overall == Verdict.IN_DOUBT).all()
    assert "Not checked: Slump" in (tmp_path / "mixes.csv").read_text(encoding="utf-8")


def test_a_specification_with_no_limit_on_the_models_own_result_is_designed_for():
    state, _ = mix_tables.project("strength")
    found = design(ModelSet.of(state.model), presets()["ACI 318M C2"], DesignRequest())
    assert found.met
    assert (mix_tables.true_strength(found.mixes.X) > 43.3).all()


def test_designs_on_a_law_with_two_results_meet_it_all_about_as_often_as_they_claim():
    runs = [whole_specification("both bind, errors opposed", "gp", seed) for seed in range(3)]
    assert min(run["claimed chance"] for run in runs) >= 0.9
    assert np.mean([run["true chance of meeting all"] for run in runs]) > 0.85


def test_a_design_has_one_chance_on_every_page_and_it_allows_for_the_search():
    model = mix_tables.model("masses")
    found = design(ModelSet(model), LIMIT, DesignRequest())
    mix = found.typed_mix(0, model)
    as_designed, as_typed = check_sheet(
        model, predict_typed(model, [mix, mix.replace(is_designed=False)]), LIMIT
    ).compliance.chance
    assert as_designed == pytest.approx(found.compliance.chance[0])
    assert as_designed < as_typed
