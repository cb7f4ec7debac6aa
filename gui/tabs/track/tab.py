"""Whether predictions came true."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout

from core.analysis.verdict import IGNORES_PERIODS_NOTE
from core.common.errors import InputError
from core.common.formatting import count
from core.common.monitor import Monitor
from core.data.periods import Period
from core.figures.figure import LazyFigure
from core.importing.periods import with_period
from core.importing.reading import read_workbook
from core.prediction.verdicts import check_sheet
from core.project.issuing import issues_of
from core.project.preparation import all_predictions
from core.project.tracking import CheckedFile, check_file, predicting_model, unanswered_shift
from core.tracking.figures import tracking_offers
from core.tracking.issues import Issue
from core.tracking.wording import checks_in_words, tally_in_words, verdict_in_words
from gui.adding_results import add_results
from gui.steps import Step
from gui.tabs.base import Need, Tab
from gui.widgets.basics import STRETCH, button, card, column, label, row
from gui.widgets.figure_view import FigureBrowser
from gui.widgets.model_bar import MODEL_STATE, ModelBar
from gui.widgets.notice import Notice

ISSUE_HELP = "Freeze the predictions of the Predict tab, with today's date and the model in use."
ADD_HELP = "A spreadsheet of new mixes and results, such as next month's."
NEW_PERIOD = "Treat the later mixes as a new period"
EMPTY = "Predictions that you export, report or issue wait here for their results."


class TrackTab(Tab):
    step = Step.TRACK
    title = "Track"
    watches = MODEL_STATE | {"options", "units"}

    def need(self) -> Need | None:
        return self.need_model("see whether its predictions come true")

    def build(self) -> QLayout:
        self.issue_button = button("Issue predictions", self._issue, tip=ISSUE_HELP)
        self.add_button = button("Add results…", self._add, "primary", ADD_HELP)
        self.bar = ModelBar(self.workspace, actions=(self.issue_button, self.add_button))
        self.verdict = Notice()
        self.tally = label(role="muted", wrap=True)
        self.periods = label(role="muted")
        self.remove_button = button("Remove the last period", self._remove_period, "link")
        self.figures = FigureBrowser(self.workspace, list_width=190)
        self.empty = label(EMPTY, "muted", wrap=True)
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        periods = row(self.periods, self.remove_button, STRETCH)
        findings = card("", self.verdict, self.tally, periods, (self.figures, 1), (self.empty, 1))
        return column(self.bar, (findings, 1), spacing=10)

    def out_of_date(self) -> str:
        """What was predicted and measured stays true."""
        return ""

    def refresh(self, changed: frozenset[str]) -> None:
        state = self.project.state
        model = state.model
        assert model is not None
        self.bar.refresh()
        periods = state.options.periods
        self.periods.setText(f"New periods begin at: {'; '.join(period.label for period in periods)}.")
        self.periods.setVisible(bool(periods))
        self.remove_button.setVisible(bool(periods))
        self._say_verdict()

        def summarise(_: Monitor) -> tuple[str, list[LazyFigure]]:
            record = state.log.record_of(model.table.target.header)
            tally = tally_in_words(record.test, record.current) if record and record.current else ""
            return tally, tracking_offers(state.log, model)

        if changed & {"log", "results", "selected", "units"}:
            self.workspace.jobs.start("tracking", summarise, lambda found: self._show(*found))

    def _say_verdict(self) -> None:
        state = self.project.state
        assert state.model is not None
        words = " ".join(verdict_in_words(state.log, state.model))
        shift = unanswered_shift(state)
        if shift is None:
            self.verdict.say(words, "warning" if checks_in_words(state.log, state.model) else "info")
        elif shift.period in state.model.table.periods and state.model.latest_period is None:
            self.verdict.say(f"{words}\n{IGNORES_PERIODS_NOTE}")
        elif shift.period in state.options.periods:
            self.verdict.say(f"{words}\nTrain again, and predictions will follow the new period.")
        elif self.project.dataset is None:
            self.verdict.say(words)
        else:
            words += "\nLook for the cause: a new material, or a fault in the test. If the change is here to stay:"
            self.verdict.say(words, "warning", (NEW_PERIOD, partial(self._begin_period, shift.period)))

    def _show(self, tally: str, offers: list[LazyFigure]) -> None:
        self.tally.setText(tally)
        self.tally.setVisible(bool(tally))
        self.figures.show_offers(offers)
        self.figures.setVisible(bool(offers))
        self.empty.setVisible(not offers)

    def _begin_period(self, period: Period) -> None:
        assert self.project.dataset is not None
        try:
            self.project.edit(with_period(self.project.state.options, self.project.dataset, period))
        except InputError as error:
            self.workspace.report(error)

    def _remove_period(self) -> None:
        options = self.project.state.options
        self.project.edit(options.replace(periods=options.periods[:-1]))

    def _issue(self) -> None:
        state = self.project.state
        prepared = self.project.prepared

        def predict(monitor: Monitor) -> list[Issue]:
            model = predicting_model(state)
            sheets = all_predictions(state, prepared, monitor)
            issues = issues_of(state, [check_sheet(model, sheet, state.specification) for sheet in sheets], "Track tab")
            if not any(map(len, issues)):
                raise InputError("Nothing waits for a result. First keep a mix, or open a sheet, on the Predict tab.")
            return issues

        def keep(issues: list[Issue]) -> None:
            before = self.project.state.log
            log = before.with_issues(issues)
            self.project.update(log=log)
            if added := log.waiting_count - before.waiting_count:
                self.workspace.message.emit(f"Issued {count(added, 'prediction')}.", "good")
            else:
                self.workspace.message.emit("These predictions have been issued already.", "info")

        self.workspace.jobs.start("issuing", predict, keep)

    def _add(self) -> None:
        """A model that was opened by itself has no data for the results to join, so they are only checked."""
        if self.project.dataset is not None:
            add_results(self.workspace)
        elif path := self.workspace.ask_open("Add results"):
            state = self.project.state

            def check(monitor: Monitor) -> CheckedFile:
                return check_file(state, read_workbook(path, monitor=monitor), monitor=monitor)

            def keep(checked: CheckedFile) -> None:
                if checked.nothing_new:
                    self.workspace.message.emit(checked.nothing_new, "info")
                else:
                    self.project.update(log=self.project.state.log.replace(records=checked.log.records))

            self.workspace.jobs.start("reading results", check, keep)
