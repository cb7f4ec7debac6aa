"""Is it converging?"""

from dataclasses import replace

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QListWidget

from core.analysis.race import LiveRace, Runner
from core.analysis.verdict import typical_error
from core.common.formatting import count
from core.common.monitor import Monitor, Point
from core.project.preparation import prepare, train_models
from core.project.state import TrainingRun
from core.training.trained import TrainedModel
from gui.steps import Step
from gui.tabs.base import Need, Tab
from gui.tabs.training.race import RacePanel
from gui.widgets.basics import STRETCH, button, card, column, row, side_list
from gui.widgets.notice import Notice
from gui.widgets.progress_line import ProgressLine
from gui.workspace import Workspace

LANE = "training"
FRAME_MILLISECONDS = 180
"""The least time between two drawings of a running race, since each takes a core from the fits for a moment."""


def _choose_model(run: object) -> None:
    """Work out the model to use while still in the job. It takes a comparison, which would stall the window."""
    if isinstance(run, TrainingRun):
        _ = run.safest


class TrainingTab(Tab):
    """It runs the training, whichever tab or menu asks for it.

    A project's first models are put to use as they finish. Later ones are held back until their run is complete, so
    that Stop, a fault or a crash never costs the earlier results.
    """

    step = Step.TRAINING
    title = "Training"
    watches = frozenset({"results", "units"})

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.live: LiveRace | None = None
        self._outcomes: dict[str, TrainedModel] = {}
        self._has_run = False
        self._is_holding = False
        self._held_results: TrainingRun | None = None
        self._shown_results: TrainingRun | None = None
        self._next_frame = QTimer(self, singleShot=True, interval=FRAME_MILLISECONDS)
        self._next_frame.timeout.connect(self._draw_race)
        workspace.started.connect(self._forget)

    def need(self) -> Need | None:
        if self._has_run or (self.project.model and self.project.model.curves):
            return None
        words = "Here you can watch the models race as they train."
        return self.need_data() or Need(words, "Train now", self.workspace.training_wanted.emit)

    def out_of_date(self) -> str:
        return self.project.out_of_date

    def build(self) -> QLayout:
        self.progress = ProgressLine(self.stop)
        self.held = Notice()
        self.plans = side_list("Models in this run", 240)
        self.plans.setWordWrap(True)
        self.plans.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.race = RacePanel(self.workspace)
        self.again_button = button("Train &again", self.workspace.training_wanted.emit)
        self.results_button = button(
            "See the &results", lambda: self.workspace.tab_wanted.emit(Step.RESULTS), "primary"
        )
        listing = card("Models", (self.plans, 1))
        return column(
            card("", self.progress),
            self.held,
            (row(listing, (card("", (self.race, 1)), 1), spacing=10), 1),
            row(STRETCH, self.again_button, self.results_button),
            spacing=10,
        )

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._draw_race()

    def refresh(self, changed: frozenset[str]) -> None:
        """Results that this tab did not just make, such as those of an opened project, bring their own curves."""
        results = self.project.state.results
        if "units" in changed:
            self._follow_units()
        if results is None or self.workspace.jobs.is_busy(LANE) or results is self._shown_results:
            return
        self._forget()
        self._shown_results = results
        self._note_outcomes(results)
        self._show_plans([model.name for model in results.models])
        self.race.show_race([Runner.of(model) for model in results.models], results.models[0].table.target)
        self.progress.end(" ")
        self._enable()

    def _follow_units(self) -> None:
        for place in range(self.plans.count()):
            item = self.plans.item(place)
            name = item.text().partition("\n")[0]
            if name in self._outcomes:
                item.setText(f"{name}\n{self._outcome(name)}")
        self.race.draw()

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
        self._shown_results = state.results
        self.workspace.message.emit("", "info")
        self.workspace.tab_wanted.emit(self.step)
        self.catch_up()
        self.progress.begin()
        self.race.was_touched = False
        self._show_live()

        def run(monitor: Monitor) -> TrainingRun:
            current = prepared if prepared.is_of(state) else prepare(state, monitor)
            if current.data:
                table = current.data.table
                monitor.result(LiveRace(state.choices.for_table(table).plans(), table.target))

            def hand_over(so_far: object) -> None:
                _choose_model(so_far)
                monitor.on_result(so_far)

            results = train_models(state, current, replace(monitor, on_result=hand_over), workers, audits=True)
            _choose_model(results)
            return results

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
        self.live = None
        self._outcomes = {}
        self._has_run = False
        self._is_holding = False
        self._held_results = None
        self._shown_results = None
        self.workspace.mistyped = False

    def _keep(self, finished: TrainingRun | LiveRace) -> None:
        """First the race that the points will fill, then the results as they grow."""
        if isinstance(finished, LiveRace):
            self.live = finished
        else:
            if self._is_holding:
                self._held_results = finished
            else:
                self._shown_results = finished
                self.project.set_results(finished)
            self._note_outcomes(finished)
        self._show_live()
        self._enable()

    def _note_outcomes(self, results: TrainingRun) -> None:
        for model in results.models:
            self._outcomes[model.name] = model

    def _outcome(self, name: str, unfinished: str = "") -> str:
        model = self._outcomes.get(name)
        if model is None:
            return unfinished
        if trial := model.main_trial:
            return f"Typical error {typical_error(model, trial.held_out)}"
        return "Not tested"

    def _plot(self, points: list[Point]) -> None:
        if self.live:
            self.live.add(points)
            if not self._next_frame.isActive():
                self._next_frame.start()

    def _draw_race(self) -> None:
        if self.live and self.isVisible():
            self.race.show_race(self.live.runners, self.live.target)

    def _show_live(self, unfinished: str = "Not finished yet") -> None:
        runners = self.live.runners if self.live else []
        self._show_plans([runner.name for runner in runners], unfinished)
        if not any(runner.curves for runner in runners):
            self.race.show_race(runners, None)

    def _show_plans(self, names: list[str], unfinished: str = "") -> None:
        self.plans.clear()
        self.plans.addItems([f"{name}\n{self._outcome(name, unfinished)}" for name in names])

    def _finish(self, results: TrainingRun) -> None:
        self._use(results)
        self._end("")
        if self.isVisible() and not self.race.was_touched:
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
        self._show_live(words)
        self._next_frame.start()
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
