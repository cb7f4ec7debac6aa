import json

import numpy as np
import pytest

from core.project.opening import load_project
from core.project.preparation import prepare
from core.project.reporting import technical_report
from core.storage.model_file import MODEL_FORMAT, load_model
from core.storage.project_file import PROJECT_FORMAT
from tests.fixtures.make import FIXTURES, answers


def test_the_present_formats_have_fixtures():
    assert (FIXTURES / f"model-{MODEL_FORMAT.version}-project-{PROJECT_FORMAT.version}").is_dir()


@pytest.mark.parametrize("folder", sorted(FIXTURES.glob("model-*")), ids=lambda folder: folder.name)
def test_files_of_every_format_open_and_predict_as_they_did(folder):
    state, expected = load_project(folder / "project.chlorcast"), json.loads((folder / "predictions.json").read_text())
    assert prepare(state).fingerprint == state.model.data_fingerprint
    headings = " ".join(section.title for section in technical_report(state).sections)
    assert (state.specification.requirements[0].most, state.report.project) == (2000, "Pier")
    assert state.design.mixes.names
    assert state.batch.mixes.names
    assert "Service life" in headings
    for model, (kind, numbers) in zip(state.results.models, expected.items(), strict=True):
        for each in (model, load_model(folder / f"{kind}.chlormodel")):
            np.testing.assert_allclose(answers(each, state.mixes), numbers, rtol=1e-6)
