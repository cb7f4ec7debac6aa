import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from openpyxl import load_workbook
from PySide6.QtGui import QImage

from core.figures.figure import Axis, Chart, Points
from core.figures.style import PictureStyle
from gui.charts.pictures import picture_image, styled_drawing
from gui.dialogs.optimizer_benchmark import OptimizerBenchmarkDialog
from gui.dialogs.study_export import StudyExportDialog
from tests import made_up


def test_one_export_gives_every_figure_its_numbers_and_the_methods(user, tmp_path):
    user.open_made_up(mixes=8)
    user.train("linear")
    user.click(user.tab("Results").study_button)
    dialog = user.frame.findChild(StudyExportDialog)
    user.fill(dialog.form, width="85", dpi="100")
    folder = user.will_pick_file(tmp_path / "study")
    user.click(dialog.export_button, wait=False)
    user.wait_until(lambda: "figures" in user.message)

    pictures = sorted(folder.rglob("*.png"))
    assert len(pictures) > 30
    for picture in pictures:
        assert QImage(str(picture)).width() == pytest.approx(85 / 25.4 * 100, abs=2)
        assert picture.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
        drawing = ElementTree.parse(picture.with_suffix(".svg")).getroot()
        assert float(drawing.get("width").removesuffix("mm")) == pytest.approx(85, abs=0.3)
    headers, *rows = load_workbook(folder / "numbers.xlsx")["Predictions"].values
    assert "Fold" in headers
    assert len(rows) >= 24
    assert "ordinary least squares" in (folder / "methods.md").read_text(encoding="utf-8")


def test_marks_grow_with_the_resolution_as_text_does(application):
    chart = Chart("", Axis("x"), Axis("y"), [Points(np.arange(5.0), np.arange(5.0))])

    def coloured_share(dpi):
        style = PictureStyle(dpi=dpi)
        image = picture_image(styled_drawing(chart, style), style)
        pixels = np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4).astype(int)
        return np.mean(pixels[:, 0] - pixels[:, 2] > 80)

    assert coloured_share(450) == pytest.approx(coloured_share(150), rel=0.25)


def test_the_optimiser_study_runs_on_the_open_data(user):
    user.open_made_up(mixes=10)
    user.menu("Optimiser study on your data…")
    page = user.frame.findChild(OptimizerBenchmarkDialog).study_page
    user.fill(page.form, preset="Published", seeds="2", evaluations="20", folds="2")
    user.click(page.run_button)
    assert [row[0] for row in page.figures.view.figure.rows][:3] == ["No search", "WOA", "MWOA"]


def test_the_command_line_exports_without_a_display(tmp_path):
    made_up.write_csv(tmp_path / "mixes.csv", mixes=8)
    words = ["compare", "mixes.csv", "--model", "linear", "--folds", "2", "--export", "study", "--dpi", "72"]
    subprocess.run([sys.executable, Path(__file__).parents[3] / "main.py", *words], cwd=tmp_path, check=True)
    assert list((tmp_path / "study" / "Linear regression").glob("*Shapley*.svg"))
    assert "Out of date" not in (tmp_path / "study" / "methods.md").read_text(encoding="utf-8")
