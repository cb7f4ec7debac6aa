"""Format 1 read some headers as a better-known test, and did not record that a unit was assumed."""

import numpy as np
import pytest

from core.importing.options import ColumnChoice, ReadOptions
from core.importing.reading import read_workbook
from core.prediction.limits import own_limit
from core.project.preparation import prepare
from core.project.state import ProjectState, TrainingRun
from core.storage.migrations import migrate
from core.training.train import train
from core.training.trained import TrainedModel
from tests.lives import write_coefficients
from tests.trained import quick_plan


def saved_work(folder, header, meaning):
    """The content of a project in which `header` was read as `meaning`."""
    workbook = read_workbook(write_coefficients(folder / "tests.csv", header))
    state = ProjectState(workbook=workbook, options=ReadOptions(columns={header: ColumnChoice(meaning=meaning)}))
    (model,) = train(prepare(state).data, [quick_plan("empirical", "none", folds=0)])
    content = state.replace(results=TrainingRun(models=(model,))).model_dump(exclude={"specification"})
    test = f"{meaning} {model.table.target.unit}"
    content["limit"] = {"value": 5, "age": None, "specimens": 1, "scatter": None, "test": test}
    content["request"]["aims"] |= {"confidence": 90, "strength": None, "strength_age": None, "exposure": "none"}
    content["request"]["aims"]["additions_count"] = False
    content["brief"] = content.pop("request")
    content["results"]["models"][0].update(settings=model.plan.describe(), score_label="Score", curve=np.zeros((0, 2)))
    return content


def opened_model(content):
    return TrainedModel.model_validate(migrate(content["results"]["models"][0], "model", 1))


@pytest.mark.parametrize(
    ("header", "saved", "right"),
    [
        ("Steady-state migration coefficient", "migration_coefficient", "steady_state_coefficient"),
        ("Deff", "chloride_coefficient", "steady_state_coefficient"),
        ("Non-steady-state migration coefficient", "migration_coefficient", "migration_coefficient"),
        ("Water diffusion coefficient (1e-12 m2/s)", "chloride_coefficient", "other_result"),
        ("Resistivity (kΩ·cm)", "surface_resistivity", "resistivity"),
        ("Resistivity ASTM C1876 (kΩ·cm)", "surface_resistivity", "bulk_resistivity"),
        ("SR (kΩ·cm)", "surface_resistivity", "surface_resistivity"),
    ],
)
def test_a_model_gets_the_test_that_its_header_states(tmp_path, header, saved, right):
    assert opened_model(saved_work(tmp_path, header, saved)).table.target.meaning == right


@pytest.mark.parametrize(("header", "assumed"), [("Dnssm", True), ("Dnssm (1e-12 m2/s)", False)])
def test_a_model_knows_that_its_unit_was_assumed(tmp_path, header, assumed):
    assert opened_model(saved_work(tmp_path, header, "migration_coefficient")).table.target.unit_assumed == assumed


@pytest.mark.parametrize(("is_chosen", "meaning"), [(False, "resistivity"), (True, "surface_resistivity")])
def test_a_project_stays_up_to_date_and_keeps_the_users_choice(tmp_path, is_chosen, meaning):
    content = saved_work(tmp_path, "Resistivity (kΩ·cm)", "surface_resistivity")
    if not is_chosen:
        content["options"]["columns"] = {}
    state = ProjectState.model_validate(migrate(content, "project", 1))
    assert state.model.table.target.meaning == meaning
    assert prepare(state).fingerprint == state.model.data_fingerprint
    assert own_limit(state.model, state.specification).limit == 5
