"""Tools > Optimiser benchmark: the optimisers on test functions and on the open data, and a sweep of one setting."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QDialog, QGridLayout, QLayout, QLineEdit, QTabWidget, QWidget

from core.analysis.optimizer_benchmark import BenchmarkSettings, benchmark_offers, run_benchmark
from core.analysis.optimizer_study import StudySettings, run_study, study_offers
from core.analysis.sweep import Sweep, run_sweep, sweep_offers, sweepable
from core.common.errors import InputError
from core.common.monitor import Monitor
from core.export.study.contents import StudyContents
from core.export.study.searches import figures_contents, optimizer_study_contents
from core.figures.figure import LazyFigure
from core.models.registry import MODELS
from core.optimizers.functions import FUNCTIONS
from core.optimizers.registry import OPTIMIZERS
from core.training.train import TrainingData
from gui.dialogs.study_export import StudyExportDialog
from gui.widgets.basics import (
    STRETCH,
    Part,
    button,
    card,
    column,
    combo,
    fill_combo,
    label,
    row,
    scrolling,
    size_dialog,
)
from gui.widgets.figure_view import FigureBrowser
from gui.widgets.notice import Notice
from gui.widgets.progress_line import ProgressLine
from gui.widgets.settings_form import SettingsForm
from gui.workspace import Workspace

_CONTROLS_WIDTH = 290


class _Page(QWidget):
    """Controls on the left; on the right, the figures of a job that hands over its results so far."""

    def __init__(self, workspace: Workspace, purpose: str, offers: Callable[[Any], Sequence[LazyFigure]]) -> None:
        super().__init__()
        self._workspace = workspace
        self._offers = offers
        self._lane = f"benchmark {id(self)}"
        self.run_button = button("&Run", self.run, "primary")
        self.export_button = button("E&xport…", self._export, tip="Every figure, with its numbers.")
        self._results: Any = None
        self.progress = ProgressLine(self.stop)
        self.notice = Notice()
        self.notice.say(purpose, "info")
        self.figures = FigureBrowser(workspace, list_width=130)
        self._clear()
        workspace.started.connect(self.stop)

    def lay_out(self, *controls: Part) -> None:
        left = scrolling(column(*controls, STRETCH))
        left.setFixedWidth(_CONTROLS_WIDTH)
        right = column(
            self.notice, (self.figures, 1), row(self.run_button, (self.progress, 1), self.export_button, spacing=12)
        )
        self.setLayout(row(left, (right, 1), margin=10, spacing=10))

    def run(self) -> None:
        raise NotImplementedError

    def contents(self, results: Any, monitor: Monitor) -> StudyContents:
        return figures_contents(self._offers(results), monitor)

    def training_data(self) -> TrainingData | None:
        """With none, the notice says why."""
        prepared = self._workspace.project.prepared
        if prepared is None or prepared.data is None or prepared.obstacle:
            self.notice.say(prepared.obstacle if prepared else "Open a spreadsheet first: this trains on your data.")
            return None
        return prepared.data

    def _export(self) -> None:
        name = f"{self._workspace.stem} optimisers"
        StudyExportDialog(self._workspace, name, partial(self.contents, self._results), self).open()

    def stop(self) -> None:
        self._workspace.jobs.stop(self._lane)
        self._end("Stopped")

    def abandon(self) -> None:
        """Stop whatever would report back to this page."""
        self.stop()
        self._clear()

    def _start(self, task: Callable[[Monitor], Any]) -> None:
        self.notice.clear()
        self._clear()
        self.run_button.setEnabled(False)
        self.progress.begin()
        self._workspace.jobs.start(
            self._lane,
            task,
            lambda _: self._end(),
            failed=self._fail,
            progress=self.progress.advance,
            result=self._show,
        )

    def _show(self, results: Any) -> None:
        self._results = results
        self.export_button.setEnabled(True)
        self.figures.list.show()
        self.figures.show_offers(self._offers(results))

    def _clear(self) -> None:
        self.export_button.setEnabled(False)
        self.figures.list.hide()
        self.figures.show_offers([])

    def _end(self, words: str = "") -> None:
        if not self.run_button.isEnabled():
            self.progress.end(words)
            self.run_button.setEnabled(True)

    def _fail(self, error: Exception) -> None:
        self._end("Not finished")
        if isinstance(error, InputError):
            self.notice.say(str(error), "error")
        else:
            self._workspace.report(error)


def _ticks(labels: Mapping[str, str]) -> tuple[dict[str, QCheckBox], QLayout]:
    boxes = {name: QCheckBox(words) for name, words in labels.items()}
    grid = QGridLayout()
    for place, box in enumerate(boxes.values()):
        box.setChecked(True)
        grid.addWidget(box, *divmod(place, 2))
    return boxes, grid


def _ticked(boxes: Mapping[str, QCheckBox]) -> list[str]:
    return [name for name, box in boxes.items() if box.isChecked()]


class FunctionsPage(_Page):
    def __init__(self, workspace: Workspace) -> None:
        purpose = (
            "Press Run to compare the optimisers on standard functions, centred and shifted, at equal evaluations."
        )
        super().__init__(workspace, purpose, benchmark_offers)
        self.optimizers, optimizer_grid = _ticks({name: entry.short for name, entry in OPTIMIZERS.items()})
        self.functions, function_grid = _ticks({name: function.label for name, function in FUNCTIONS.items()})
        for name, box in self.optimizers.items():
            box.setToolTip(OPTIMIZERS[name].label)
        self.form = SettingsForm(BenchmarkSettings)
        self.lay_out(card("Optimisers", optimizer_grid), card("Test functions", function_grid), card("", self.form))

    def run(self) -> None:
        optimizers = _ticked(self.optimizers)
        functions = _ticked(self.functions)
        workers = self._workspace.workers
        if settings := self.form.parse():
            self._start(lambda monitor: run_benchmark(optimizers, functions, settings, monitor, workers))


class StudyPage(_Page):
    def __init__(self, workspace: Workspace) -> None:
        purpose = (
            "Press Run to learn whether any optimiser helps on your data: each is tried over several seeds, at equal "
            "evaluations, beside random search and no search."
        )
        super().__init__(workspace, purpose, study_offers)
        self.form = SettingsForm(StudySettings)
        self.form.show_defaults({"evaluations": "the usual"})
        self.lay_out(card("", self.form))
        workspace.started.connect(self.abandon)

    def run(self) -> None:
        workers = self._workspace.workers
        if (settings := self.form.parse()) and (data := self.training_data()):
            self._start(lambda monitor: run_study(data.table, settings, monitor, workers))

    def contents(self, results: Any, monitor: Monitor) -> StudyContents:
        return optimizer_study_contents(results, monitor)


class SweepPage(_Page):
    def __init__(self, workspace: Workspace) -> None:
        purpose = (
            "Press Run to train a model on your data once for each value of a setting, and see its error and time."
        )
        super().__init__(workspace, purpose, sweep_offers)
        self.model = combo((name, entry.short) for name, entry in MODELS.items() if entry.searchable)
        self.optimizer = combo([("none", "None"), *((name, entry.short) for name, entry in OPTIMIZERS.items())])
        self.setting = combo()
        self.values = QLineEdit()
        fields = {"Model": self.model, "Optimiser": self.optimizer, "Setting": self.setting, "Values": self.values}
        parts: list[Part] = []
        for words, field in fields.items():
            field.setAccessibleName(words)
            parts += [label(words), field]
        note = label("The preset, the other settings and the test are those on the Model tab.", "muted", wrap=True)
        self.lay_out(card("", *parts, note))
        self.model.currentIndexChanged.connect(self.follow_model)
        self.optimizer.currentIndexChanged.connect(self._list_settings)
        self.setting.currentIndexChanged.connect(self._suggest)
        workspace.started.connect(self.abandon)

    def follow_model(self) -> None:
        usual = MODELS[self.model.currentData()].optimizer
        self.optimizer.setCurrentIndex(self.optimizer.findData(usual))
        self._list_settings()

    def _list_settings(self) -> None:
        settings = sweepable(self.model.currentData(), self.optimizer.currentData())
        before = self.setting.currentData()
        fill_combo(self.setting, settings.items(), before)
        if self.setting.currentData() != before:
            self._suggest()

    def _sweep(self) -> Sweep:
        return Sweep(
            model=self.model.currentData(),
            optimizer=self.optimizer.currentData(),
            setting=self.setting.currentData(),
            choices=self._workspace.project.state.choices,
        )

    def _suggest(self) -> None:
        prepared = self._workspace.project.prepared
        self.values.setText(self._sweep().suggestion(len(prepared.dataset.with_role("input")) if prepared else 0))

    def run(self) -> None:
        workers = self._workspace.workers
        if (data := self.training_data()) is None:
            return
        sweep = self._sweep()
        typed = self.values.text()
        try:
            sweep.plans(typed)
        except InputError as error:
            self.notice.say(str(error), "error")
            return
        self._start(lambda monitor: run_sweep(sweep, typed, data, monitor, workers))


class OptimizerBenchmarkDialog(QDialog):
    def __init__(self, workspace: Workspace, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Optimiser benchmark")
        self.functions_page = FunctionsPage(workspace)
        self.sweep_page = SweepPage(workspace)
        self.pages = QTabWidget()
        self.pages.addTab(self.functions_page, "Test functions")
        self.study_page = StudyPage(workspace)
        self.pages.addTab(self.study_page, "Study on your data")
        self.pages.addTab(self.sweep_page, "Sweep a setting")
        self.pages.currentChanged.connect(self._prepare_sweep)
        self.setLayout(column(self.pages))
        size_dialog(self, 1100, 620)

    def _prepare_sweep(self) -> None:
        """Listing a model's settings imports the model, so that waits until the page is first shown."""
        if self.pages.currentWidget() is self.sweep_page and not self.sweep_page.setting.count():
            self.sweep_page.follow_model()

    def done(self, result: int) -> None:
        self.functions_page.abandon()
        self.study_page.abandon()
        self.sweep_page.abandon()
        super().done(result)


class OptimizerStudyDialog(OptimizerBenchmarkDialog):
    """The same, opened at the study."""

    def __init__(self, workspace: Workspace, parent: QWidget | None = None) -> None:
        super().__init__(workspace, parent)
        self.pages.setCurrentWidget(self.study_page)
