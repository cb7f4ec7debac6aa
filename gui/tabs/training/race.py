"""The race's two charts, and the choices of how to draw them."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from core.analysis.race import RaceView, Runner, fit_choices, held_out_chart, measures_of, score_chart
from core.concrete.columns import ColumnSpec
from core.models.measures import MEASURE_WORDS, Measure
from gui.widgets.basics import STRETCH, check_box, column, combo, fill_combo, label, row
from gui.widgets.figure_view import FigureView
from gui.workspace import Workspace


class RacePanel(QWidget):
    """`was_touched` says that the user has chosen how to draw it, and so is still looking."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.was_touched = False
        self._runners: Sequence[Runner] = ()
        self._target: ColumnSpec | None = None
        self._entries: dict[object, dict[str, str]] = {}
        self.along = combo(
            [(False, "Evaluations"), (True, "Generations")],
            "A generation of one optimiser can score many times as many candidates as one of another.",
        )
        self.fit = combo(tip="The mean over the folds, or a single fit.")
        self.measure = combo(tip="Searches that lower different things cannot share an axis.", characters=22)
        self.log_steps = check_box("Log across")
        self.log_errors = check_box("Log up")
        self.held_out = FigureView(workspace, compact=True)
        self.own_score = FigureView(workspace, compact=True)
        for chooser in (self.along, self.fit, self.measure):
            chooser.activated.connect(self._choose)
        for box in (self.log_steps, self.log_errors):
            box.clicked.connect(self._choose)
        choices = row(label("Against"), self.along, self.fit, self.log_steps, self.log_errors, STRETCH, self.measure)
        self.setLayout(column(choices, (row((self.held_out, 3), (self.own_score, 2), spacing=14), 1)))

    def show_race(self, runners: Sequence[Runner], target: ColumnSpec | None) -> None:
        self._runners = runners
        self._target = target
        measures = {str(measure): MEASURE_WORDS[measure] for measure in measures_of(runners)}
        for chooser, entries in ((self.fit, fit_choices(runners)), (self.measure, measures)):
            # Filling a list that is open would move it under the pointer.
            if self._entries.get(chooser) != entries:
                self._entries[chooser] = entries
                fill_combo(chooser, entries.items(), chooser.currentData())
        self.measure.setVisible(len(measures) > 1)
        self.draw()

    def _choose(self) -> None:
        self.was_touched = True
        self.draw()

    def draw(self) -> None:
        held_out = own_score = None
        if self._target:
            view = RaceView(
                by_generation=self.along.currentData(),
                fit=self.fit.currentData(),
                log_steps=self.log_steps.isChecked(),
                log_errors=self.log_errors.isChecked(),
            )
            held_out = held_out_chart(self._runners, self._target, view)
            if measure := self.measure.currentData():
                own_score = score_chart(self._runners, self._target, view, Measure(measure))
        self.held_out.show_figure(held_out)
        self.own_score.show_figure(own_score)
        self.held_out.setVisible(held_out is not None or own_score is None)
        self.own_score.setVisible(own_score is not None or held_out is None)
