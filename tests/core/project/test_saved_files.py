import json

import numpy as np
import pytest

from core.export.model_file import MODEL_FORMAT, load_model
from core.project.preparation import prepare
from core.project.reporting import technical_report
from core.project.storage import PROJECT_FORMAT, load_project
from tests.fixtures.make import FIXTURES, answers


def test_the_present_formats_have_fixtures():
    assert (FIXTURES / f"model-{MODEL_FORMAT.version}-project-{PROJECT_FORMAT.version}").is_dir()


@pytest.mark.parametrize("folder", sorted(FIXTURES.glob("model-*")), ids=lambda folder: folder.name)
def test_files_of_every_format_open_and_predict_as_they_did(folder):
    work, expected = load_project(folder / "project.chlorcast"), json.loads((folder / "predictions.json").read_text())
    assert prepare(work).fingerprint == work.model.data_fingerprint
    headings = " ".join(section.title for section in technical_report(work).sections)
    assert (work.limit.value, work.report.project) == (2000, "Pier")
    assert work.design.mixes.names and work.batch.mixes.names and "Service life" in headings
    for model, (kind, numbers) in zip(work.results.models, expected.items(), strict=True):
        for each in (model, load_model(folder / f"{kind}.chlormodel")):
            np.testing.assert_allclose(answers(each, work.mixes), numbers, rtol=1e-6)
