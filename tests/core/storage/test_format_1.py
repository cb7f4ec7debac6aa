"""What format 1 saved as words or under English keys. The files in tests/fixtures were written by release 1.0.0."""

import json
import zipfile

import pytest

from core.design.choices import request_for
from core.design.tables import recipes_table
from core.design.wording import words_of
from core.project.designing import design_mixes, why_out_of_date
from core.project.opening import load_project, save_project
from core.project.preparation import prepare, train_models
from core.storage.model_file import load_model
from tests import mix_tables
from tests.fixtures.make import FIXTURES

DESIGNS = FIXTURES / "designs-project-1.chlorcast"


def saved_content(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("content.json"))["content"]


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("model-1-*/*.chlormodel")), ids=lambda path: path.stem)
def test_a_model_keeps_the_settings_that_it_was_trained_with(path):
    model = load_model(path)
    described = dict(model.plan.replace(settings=model.settings).describe())
    saved = dict(saved_content(path)["settings"])
    saved.pop("Preset", None)
    if model.plan.model in ("anfis", "forest"):
        # A search has no use for these, so they are not shown.
        saved.pop("Epochs", None)
        saved.pop("Rows per leaf", None)
    assert saved.items() <= described.items()


def test_a_column_gets_the_age_in_its_header():
    assert load_project(DESIGNS).model.table.target.age == 28


def test_a_project_goes_on_reading_one_sheet_and_one_column_of_results():
    options = load_project(DESIGNS).options
    assert (options.joined, options.gather) == ((), False)


def test_every_range_and_material_still_applies():
    state = load_project(DESIGNS)
    request = request_for(state.model, state.request)
    assert set(request.ranges) == {"water_binder:", "share_of_binder:Fly ash (kg/m3)", "binder:", "Slag (kg/m3)"}
    assert set(request.materials) == {"Cement (kg/m3)", "Coarse aggregate (kg/m3)", "recycled_aggregate"}


def test_a_design_and_a_batch_stay_up_to_date():
    state = load_project(DESIGNS)
    prepared = prepare(state)
    assert why_out_of_date(state.design, state, prepared) == ""
    assert why_out_of_date(state.batch, state, prepared) == ""


@pytest.mark.parametrize("name", ["design", "batch"])
def test_a_proposal_says_what_it_said_even_after_another_save(tmp_path, name):
    save_project(load_project(DESIGNS), tmp_path / "again.chlorcast")
    proposal = getattr(load_project(tmp_path / "again.chlorcast"), name)
    saved = saved_content(DESIGNS)[name]
    words = words_of(proposal)
    assert words.summary == saved["summary"]
    assert list(words.cautions) == saved["cautions"]
    assert [list(line) for line in words.assumptions] == saved["assumptions"]
    assert proposal.ingredient_labels == saved["ingredients"]
    assert recipes_table(proposal, [0]).rows


def test_a_new_search_keeps_to_the_saved_ranges(monkeypatch):
    mix_tables.shorten_search(monkeypatch)
    state = load_project(DESIGNS)
    found = design_mixes(state.replace(results=train_models(state, None)))
    assert found.mixes.water_binder.max() <= 0.45 + 1e-9
    assert found.mixes.masses[:, :3].sum(axis=1).min() >= 350 - 1e-9
