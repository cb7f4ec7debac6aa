"""Asks how the figures should look, and saves them with their numbers without holding the window up."""

from collections.abc import Callable, Iterator
from pathlib import Path

from PySide6.QtWidgets import QDialog, QWidget

from core.common.errors import InputError
from core.common.formatting import count
from core.common.monitor import Monitor
from core.export.study.contents import StudyContents
from core.export.study.folder import check_folder, write_folder
from core.figures.figure import Chart
from core.figures.style import PictureStyle
from gui.charts.pictures import picture_files, styled_drawing
from gui.widgets.basics import STRETCH, button, column, label, row
from gui.widgets.notice import Notice
from gui.widgets.progress_line import ProgressLine
from gui.widgets.settings_form import SettingsForm
from gui.workspace import WRITING, Workspace

LANE = "exporting a study"
PURPOSE = (
    "A folder with every figure as SVG, PDF and PNG, a workbook of the numbers, and a methods text. "
    "It holds your mixes' names and results."
)


class StudyExportDialog(QDialog):
    """`contents` runs in a job. Nothing is written until every figure is drawn, so Stop leaves no half of a folder."""

    def __init__(
        self, workspace: Workspace, name: str, contents: Callable[[Monitor], StudyContents], parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export study")
        self._workspace = workspace
        self._name = name
        self._contents = contents
        self.form = SettingsForm(PictureStyle, converts=False)
        self.form.show_values(workspace.project.state.pictures)
        self.notice = Notice()
        self.progress = ProgressLine(self._stop)
        self.progress.hide()
        self.export_button = button("&Export…", self._export, "primary")
        buttons = row(STRETCH, button("Cancel", self.reject), self.export_button)
        self.setLayout(column(label(PURPOSE, wrap=True), self.form, self.notice, self.progress, buttons, margin=14))
        self.setMinimumWidth(460)
        self.finished.connect(self._stop)
        self.finished.connect(self.deleteLater)
        workspace.started.connect(self.reject)

    def _export(self) -> None:
        style = self.form.parse()
        folder = style and self._workspace.ask_folder("Export study: name its folder", self._name)
        if not folder:
            return
        if style != self._workspace.project.state.pictures:
            self._workspace.project.update(pictures=style)
        self.notice.clear()
        self.export_button.setEnabled(False)
        self.progress.show()
        self.progress.begin()

        def gather(monitor: Monitor) -> StudyContents:
            check_folder(folder)
            return self._contents(monitor.part(0, 0.2))

        def draw(contents: StudyContents) -> None:
            self._draw_next(folder, contents, style, enumerate(contents.charts.items()), dict(contents.files))

        self._workspace.jobs.start(LANE, gather, draw, failed=self._fail, progress=self.progress.advance)

    def _draw_next(
        self,
        folder: Path,
        contents: StudyContents,
        style: PictureStyle,
        charts: Iterator[tuple[int, tuple[str, Chart]]],
        files: dict[str, bytes],
    ) -> None:
        """One chart is drawn on the window's thread, and then turned into its files in a job."""
        step = next(charts, None)
        if step is None:
            self._write(folder, files, len(contents.charts))
            return
        place, (path, chart) = step
        self.progress.advance(0.2 + 0.8 * place / len(contents.charts))
        drawing = styled_drawing(chart, style)
        self._workspace.jobs.start(
            LANE,
            lambda _: files.update(picture_files(path, drawing, style)),
            lambda _: self._draw_next(folder, contents, style, charts, files),
            failed=self._fail,
        )

    def _write(self, folder: Path, files: dict[str, bytes], figures: int) -> None:
        workspace = self._workspace
        words = f"Saved {count(figures, 'figure')}, their numbers and the methods in {folder.name}."
        workspace.status.emit(f"Saving {folder.name}…")
        workspace.jobs.queue(
            WRITING, lambda _: write_folder(folder, files), lambda _: workspace.saved.emit(folder, words)
        )
        self.accept()

    def _stop(self) -> None:
        self._workspace.jobs.stop(LANE)
        self.progress.hide()
        self.export_button.setEnabled(True)

    def _fail(self, error: Exception) -> None:
        self._stop()
        if isinstance(error, InputError):
            self.notice.say(str(error), "error")
        else:
            self._workspace.report(error)
