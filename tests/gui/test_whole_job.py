import csv
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from openpyxl import load_workbook
from pypdf import PdfReader

from core.importing.build import open_dataset
from core.project.examples import examples
from core.training.plan import TrainingPlan
from core.training.train import TrainingData, train
from gui.self_test import EXAMPLE, main_job

MAIN = Path(__file__).parents[2] / "main.py"


def test_the_whole_job_by_clicks_gives_the_cores_numbers_and_survives_a_restart(user, tmp_path):
    main_job(user, tmp_path)
    example = examples()[EXAMPLE].path
    (model,) = train(TrainingData.of(open_dataset(example)), [TrainingPlan(model="elm", optimizer="mwoa")])
    expected = model.distribution(model.table.X)
    headers, *rows = load_workbook(tmp_path / "predictions.xlsx").worksheets[0].values
    exported = [[row[headers.index(name)] for row in rows] for name in ("prediction", "lower", "upper")]
    np.testing.assert_allclose(exported, [expected.value, *expected.interval()], rtol=1e-12)

    no_display = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")}
    for words in (
        ["predict", "model.chlormodel", example, "--out", "again.csv"],
        ["report", "model.chlormodel", "--out", "again.pdf"],
    ):
        subprocess.run([sys.executable, MAIN, *words], cwd=tmp_path, env=no_display, check=True)
    with (tmp_path / "again.csv").open(encoding="utf-8-sig") as file:
        np.testing.assert_allclose(
            [float(row["prediction"]) for row in csv.DictReader(file)], expected.value, rtol=1e-12
        )
    assert "MWOA-ELM" in PdfReader(tmp_path / "again.pdf").pages[0].extract_text()
