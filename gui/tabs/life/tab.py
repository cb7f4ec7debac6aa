"""How long will it last?"""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QStackedWidget, QWidget

from core.project.life_section import assess_project
from core.project.reported_mixes import MixKey, concrete_key
from core.service_life import summary
from core.service_life.assessment import Assessment, usable_mixes
from core.service_life.inputs import Case
from core.service_life.methods import METHODS
from gui.exports import export_report
from gui.steps import Step
from gui.tabs.base import Tab
from gui.tabs.life.inputs import LifeInputsPanel
from gui.widgets.basics import STRETCH, button, card, column, combo, label, row, scrolling
from gui.widgets.figure_view import FigureBrowser
from gui.widgets.notice import Notice
from gui.widgets.table_view import TableView

METHOD_HELP = (
    "Choose by the test that you have. The two keep separate inputs, since their parameters must not be mixed."
)
INVITATION = (
    "Describe the structure and a concrete on the left. You get the probability of corrosion over time, the years to "
    "your target reliability, and the cover needed. No spreadsheet is needed: a test result is enough."
)
MOST_TABLE_ROWS = 4
LEAST_CHART_HEIGHT = 300


class LifeTab(Tab):
    step = Step.SERVICE_LIFE
    title = "Service life"
    watches = frozenset({"life", "results", "selected", "form", "mixes", "prepared", "choices", "units"})

    def build(self) -> QLayout:
        self.assessment: Assessment | None = None
        self._shown_name = ""
        self.method = combo(((key, method.title) for key, method in METHODS.items()), METHOD_HELP)
        self.method.activated.connect(self._change_method)
        self.panels = {key: LifeInputsPanel(method) for key, method in METHODS.items()}
        self._forms = QStackedWidget()
        for panel in self.panels.values():
            self._forms.addWidget(panel)
            panel.edited.connect(self._edit)
            panel.chosen.connect(self._assess)
        inputs = card("", row(label("Method", "strong"), (self.method, 1)), (self._forms, 1), spacing=4)
        inputs.setFixedWidth(420)
        self._pages = QStackedWidget()
        self._pages.addWidget(self._build_waiting())
        self._pages.addWidget(scrolling(self._build_results()))
        return row(inputs, (self._pages, 1), spacing=10)

    def _build_waiting(self) -> QWidget:
        self.waiting = label(wrap=True)
        parts = (label("How long will it last?", "title"), label(INVITATION, "muted", wrap=True), self.waiting)
        for part in parts:
            part.setAlignment(Qt.AlignmentFlag.AlignCenter)
        return card("", column(STRETCH, *parts, STRETCH, margin=40, spacing=14))

    def _build_results(self) -> QLayout:
        self.whose = label(role="muted")
        self.answer = label(role="answer")
        self.detail = label(wrap=True)
        self.report_button = button("Export report…", lambda: export_report(self.workspace), tip="A PDF to sign.")
        self.note = Notice()
        self.table = TableView(most_rows=MOST_TABLE_ROWS)
        self.scope = label(role="muted", wrap=True)
        self.table.key_clicked.connect(lambda place: self.panel.choose(place))
        self.figures = FigureBrowser(self.workspace, list_width=180)
        self.figures.list.currentRowChanged.connect(self._chart_shown_concrete)
        self.figures.setMinimumHeight(LEAST_CHART_HEIGHT)
        verdict = row(self.answer, self.whose, STRETCH, self.report_button, spacing=12)
        top = card("", verdict, self.detail, self.table, self.scope, self.note, spacing=5)
        return column(top, (card("", self.figures), 1), spacing=10)

    @property
    def panel(self) -> LifeInputsPanel:
        return self.panels[self.project.state.life.method]

    def out_of_date(self) -> str:
        is_predicted = any(entry.mix is not None for entry in self.project.state.life.case.concretes)
        return self.project.out_of_date if is_predicted else ""

    def mixes_in_view(self, keys: list[MixKey]) -> list[MixKey] | None:
        case = self.project.state.life.case
        if self.assessment is None or self.assessment.inputs.case is not case:
            return None
        return [concrete_key(case, place) for place, name, _ in self.assessment.results if name == self._shown_name]

    def refresh(self, changed: frozenset[str]) -> None:
        state = self.project.state
        if "units" in changed:
            for panel in self.panels.values():
                panel.follow_units()
        self.method.setCurrentIndex(self.method.findData(state.life.method))
        self._forms.setCurrentWidget(self.panel)
        self.panel.show_case(state.life.case, usable_mixes(state.life, state.model, state.mixes, state.form))
        self._assess()

    def _change_method(self) -> None:
        self.project.update(life=self.project.state.life.replace(method=self.method.currentData()))

    def _edit(self, case: Case) -> None:
        self.project.update(life=self.project.state.life.with_case(case))

    def _assess(self) -> None:
        state = self.project.state
        self.workspace.jobs.start("service life", lambda monitor: assess_project(state, monitor), self._show)

    def _chart_shown_concrete(self) -> None:
        """A chart of one concrete starts with the one in the headline."""
        self.figures.variant.setCurrentText(self._shown_name)

    def _show(self, assessment: Assessment) -> None:
        if assessment.inputs.case is not self.project.state.life.case:
            return
        self.assessment = assessment
        results = assessment.results
        self.panel.show_review(assessment)
        self.waiting.setText("\n".join(summary.obstacles(assessment)))
        self._pages.setCurrentIndex(int(bool(results)))
        self.figures.show_offers(summary.offers(assessment))
        if not results:
            return
        _, name, result = next((each for each in results if each[0] == self.panel.place), results[0])
        verdict = summary.verdict(result)
        table = summary.comparison_table(assessment)
        if name != self._shown_name:
            self._shown_name = name
            self._chart_shown_concrete()
        self.whose.setText(name[:28])
        self.answer.setText(verdict.answer)
        self.detail.setText(verdict.detail)
        self.table.show_table(table)
        self.scope.setText(table.caption)
        remarks = [self.out_of_date(), *summary.obstacles(assessment), *summary.cautions(assessment)]
        self.note.say(" ".join(filter(None, remarks)))
