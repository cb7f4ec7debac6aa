import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from core.analysis.comparison import safest_of
from core.common.errors import InputError
from core.importing.reading import read_workbook
from core.models.registry import MODELS
from core.prediction.what_if import typical_mix
from core.project.examples import examples
from core.project.opening import load_project, open_state, save_project
from core.project.preparation import all_predictions, prepare, train_models
from core.project.project import Project
from core.project.state import ProjectState, Reference, SheetToPredict
from core.storage.model_file import load_model, save_model
from core.training.choices import Choices
from core.training.plan import ValidationSettings
from tests import made_up

QUICK = Choices(
    models=tuple(MODELS), settings={"population": 4, "generations": 2}, validation=ValidationSettings(folds=2)
)


@pytest.fixture(scope="module")
def state(tmp_path_factory):
    path = made_up.write_csv(tmp_path_factory.mktemp("data") / "mixes.csv", mixes=12, studies=2)
    state = open_state(path).replace(choices=QUICK)
    state = state.replace(options=state.options.replace(ignore=("Sand",)))
    state = state.replace(results=train_models(state, None), sheet=SheetToPredict(workbook=read_workbook(path)))
    path.unlink()
    return state.replace(mixes=(typical_mix(state.model),))


def answers(state):
    sheets = [
        s for place in range(len(state.results.models)) for s in all_predictions(state.replace(selected=place), None)
    ]
    return [(s.predictions.value, s.predictions.lower, s.predictions.upper, s.predictions.notes) for s in sheets]


def test_a_project_with_every_model_reopens_whole_after_its_workbook_has_gone(state, tmp_path):
    save_project(state, path := tmp_path / "all.chlorcast")
    reopened = load_project(path)
    np.testing.assert_equal(reopened.model_dump(), state.model_dump())
    np.testing.assert_equal(answers(reopened), answers(state))
    project = Project()
    project.start(reopened, prepare(reopened), path)
    assert not project.out_of_date
    assert not project.unsaved


def test_every_model_file_predicts_identically(state, tmp_path):
    for model in state.results.models:
        save_model(model, path := tmp_path / "m.chlormodel")
        before, after = model.distribution(model.table.X), load_model(path).distribution(model.table.X)
        np.testing.assert_array_equal([before.value, *before.interval()], [after.value, *after.interval()])


def test_a_model_is_not_taken_for_a_project(state, tmp_path):
    save_model(state.model, path := tmp_path / "m.chlorcast")
    with pytest.raises(InputError, match="is a model file, not a project file"):
        load_project(path)


def test_results_go_out_of_date_with_their_data_or_settings_and_come_back_on_undo(state):
    project = Project()
    project.start(state, prepare(state))
    project.edit(state.options.replace(ignore=()))
    project.accept(prepare(project.state))
    assert "data has changed" in project.out_of_date
    project.undo()
    project.accept(prepare(project.state))
    assert not project.out_of_date
    assert project.can_redo
    project.update(choices=QUICK.replace(preset="published"))
    assert "settings have changed" in project.out_of_date


def test_an_edit_that_cannot_be_read_is_taken_back(state):
    project = Project()
    project.start(state, prepare(state))
    project.edit(state.options.replace(target="No such column"))
    project.reject()
    assert project.state.options is state.options
    assert not project.can_undo


@pytest.mark.parametrize(("key", "rows"), [("one-laboratory", 156), ("diffusion", 539), ("migration", 1046)])
def test_the_examples_are_ready_to_train(key, rows):
    prepared = prepare(open_state(examples()[key].path))
    assert (len(prepared.data.table), prepared.obstacle) == (rows, "")
    assert prepared.data.table.target.known.chloride


SAVE_FOR_EVER = """
import sys
from pathlib import Path
from core.common.files import write_whole
path = Path(sys.argv[1])
content = path.read_bytes()
print(flush=True)
while True:
    write_whole(path, content)
"""


def test_killing_the_process_in_mid_save_leaves_a_file_that_opens(state, tmp_path):
    save_project(state, path := tmp_path / "all.chlorcast")
    for delay in np.random.default_rng(0).uniform(0.001, 0.03, 12):
        with subprocess.Popen(
            [sys.executable, "-c", SAVE_FOR_EVER, path], stdout=subprocess.PIPE, cwd=Path(__file__).parents[3]
        ) as saver:
            saver.stdout.readline()
            time.sleep(delay)
            assert saver.poll() is None
            saver.kill()
        assert len(load_project(path).results.models) == len(MODELS)


def test_a_model_picked_in_mid_run_stays_in_use_but_a_new_run_starts_on_its_best(state):
    project, models = Project(), state.results.models
    project.set_results(state.results.replace(models=models[:2]))
    project.update(selected=(picked := 1 - project.state.selected))
    project.set_results(state.results)
    assert project.model is models[picked]
    project.set_results(state.results.replace(models=tuple(model.model_copy() for model in models)))
    assert project.state.selected == safest_of(models)


def test_no_export_may_overwrite_the_users_literature_table(tmp_path):
    path = made_up.write_csv(tmp_path / "literature.csv")
    assert ProjectState(reference=Reference.read(path)).files_read == [path.resolve()]
