"""Is it converging?"""

from PySide6.QtWidgets import QLayout

from core.analysis.verdict import typical_error
from core.common.formatting import count
from core.common.monitor import Monitor, Point
from core.figures.live import CurveLog
from core.project.preparation import train_models
from core.project.state import TrainingRun
from core.training.train import CURVE_SEPARATOR
from gui.steps import Step
from gui.tabs.base import Need, Tab
from gui.widgets.basics import STRETCH, button, card, column, label, quietly, row, side_list
from gui.widgets.figure_view import FigureView
from gui.widgets.notice import Notice
from gui.widgets.progress_line import ProgressLine
from gui.workspace import Workspace

LANE = "training"
CAPTION = "One curve for each fit. A falling curve shows that the search works; only the held-out error shows accuracy."


class TrainingTab(Tab):
    """It runs the training, whichever tab or menu asks for it.

    A project's first models are put to use as they finish. Later ones are held back until their run is complete, so
    that Stop, a fault or a crash never costs the earlier results.
    """

    step = Step.TRAINING
    title = "Training"
    watches = frozenset[str]()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.log = CurveLog()
        self._labels: dict[str, str] = {}
        self._outcomes: dict[str, str] = {}
        self._following = True
        self._has_run = False
        self._is_holding = False
        self._held_results: TrainingRun | None = None
        workspace.training_wanted.connect(self.train)
        workspace.started.connect(self._forget)

    def need(self) -> Need | None:
        if self._has_run:
            return None
        return self.need_data() or Need(
            "Here you can watch the models converge as they train.", "Train now", self.train
        )

    def out_of_date(self) -> str:
        return self.project.out_of_date

    def build(self) -> QLayout:
        self.progress = ProgressLine(self.stop)
        self.held = Notice()
        self.plans = side_list("Models in this run", 290)
        self.plans.currentRowChanged.connect(self._pick)
        self.curves = FigureView(self.workspace)
        self._no_curve = label(role="muted")
        self.again_button = button("Train &again", self.train)
        self.results_button = button(
            "See the &results", lambda: self.workspace.tab_wanted.emit(Step.RESULTS), "primary"
        )
        listing = card("Models", (self.plans, 1))
        return column(
            card("", self.progress),
            self.held,
            (row(listing, (card("", self._no_curve, (self.curves, 1)), 1), spacing=10), 1),
            row(STRETCH, self.again_button, self.results_button),
            spacing=10,
        )

    def train(self) -> None:
        state = self.project.state
        prepared = self.project.prepared
        workers = self.workspace.workers
        if prepared is None:
            return
        if self.workspace.mistyped or (prepared.obstacle and prepared.is_of(state)):
            self.workspace.tab_wanted.emit(Step.MODEL)
            self.workspace.status.emit("Training cannot start until the marked fault is put right.")
            return
        self._forget()
        self._has_run = True
        self._is_holding = state.results is not None
        self.workspace.message.emit("", "info")
        self.workspace.tab_wanted.emit(self.step)
        self.catch_up()
        self.progress.begin()
        self._show_plans()

        def run(monitor: Monitor) -> TrainingRun:
            monitor.result({plan.name: plan.score_label for plan in state.choices.plans()})
            return train_models(state, prepared, monitor, workers)

        self.workspace.jobs.start(
            LANE,
            run,
            self._finish,
            failed=self._fail,
            progress=self.progress.advance,
            points=self._plot,
            result=self._keep,
        )
        self._enable()

    def stop(self) -> None:
        self.workspace.jobs.stop(LANE)
        self._end("Stopped")

    def _forget(self) -> None:
        self.log = CurveLog()
        self._labels = {}
        self._outcomes = {}
        self._following = True
        self._has_run = False
        self._held_results = None
        self.workspace.mistyped = False

    def _keep(self, finished: TrainingRun | dict[str, str]) -> None:
        """First the names of the plans with what their curves measure, then the results as they grow."""
        if isinstance(finished, TrainingRun):
            if self._is_holding:
                self._held_results = finished
            else:
                self.project.set_results(finished)
            for model in finished.models:
                trial = model.main_trial
                if trial:
                    self._outcomes[model.name] = f"Typical error {typical_error(model, trial.held_out)}"
                else:
                    self._outcomes[model.name] = "Not tested"
        else:
            self._labels = finished
        self._show_plans()
        self._enable()

    def _plot(self, points: list[Point]) -> None:
        self.log.add(points)
        if self._following:
            running = [name for name in self._labels if name not in self._outcomes and self._has_curves(name)]
            if running:
                newest = running[0]
            else:
                newest = points[-1].curve.partition(CURVE_SEPARATOR)[0]
            if newest in self._labels:
                with quietly(self.plans):
                    self.plans.setCurrentRow(list(self._labels).index(newest))
        self._draw()

    def _has_curves(self, name: str) -> bool:
        return any(curve.startswith(name + CURVE_SEPARATOR) for curve in self.log.curves)

    def _pick(self) -> None:
        self._following = False
        self._draw()

    def _show_plans(self, unfinished: str = "Not finished yet") -> None:
        with quietly(self.plans):
            current = max(self.plans.currentRow(), 0)
            self.plans.clear()
            self.plans.addItems([f"{name}\n{self._outcomes.get(name, unfinished)}" for name in self._labels])
            self.plans.setCurrentRow(current)
        self._draw()

    def _draw(self) -> None:
        if self._labels:
            name = list(self._labels)[max(self.plans.currentRow(), 0)]
        else:
            name = ""
        drawn = self._has_curves(name)
        self.curves.show_figure(
            self.log.chart(name, self._labels[name], name + CURVE_SEPARATOR, caption=CAPTION) if drawn else None
        )
        self._no_curve.setText(
            "This model is solved in one step, so it has no curve." if name in self._outcomes else "No curve yet."
        )
        self._no_curve.setVisible(not drawn)

    def _finish(self, results: TrainingRun) -> None:
        self._use(results)
        self._end("")
        if self.isVisible() and self._following:
            self.workspace.tab_wanted.emit(Step.RESULTS)

    def _use(self, results: TrainingRun) -> None:
        self._is_holding = False
        self._held_results = None
        self._keep(results)

    def _fail(self, error: Exception) -> None:
        self._end("Not finished")
        self.workspace.report(error)

    def _end(self, words: str) -> None:
        self.progress.end(words)
        self._show_plans(words)
        self._enable()

    def _enable(self) -> None:
        is_running = self.workspace.jobs.is_busy(LANE)
        self.again_button.setEnabled(not is_running)
        self.results_button.setEnabled(bool(self._outcomes) and not self._is_holding)
        if self._held_results and not is_running:
            self._offer(self._held_results)
        else:
            self.held.clear()

    def _offer(self, results: TrainingRun) -> None:
        words = f"Your earlier results are still in use. This run finished only {count(len(results.models), 'model')}."
        self.held.say(words, "info", ("Use this run instead", lambda: self._use(results)))
