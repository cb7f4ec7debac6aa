"""Can I trust it, and which is best?"""

from functools import partial

from PySide6.QtWidgets import QLayout, QMenu, QTabWidget

from core.analysis.catalogue import comparison_offers, model_offers
from core.analysis.comparison import Comparison, compare
from core.analysis.verdict import error_in_words, verdict
from core.project.publishing import drawn_models
from core.project.state import TrainingRun
from gui.exports import export_calculator, export_model, export_report, export_study
from gui.steps import Step
from gui.tabs.base import Need, Tab
from gui.widgets.basics import button, card, column, label, row, scrolling
from gui.widgets.figure_view import FigureBrowser
from gui.widgets.model_bar import MODEL_STATE, ModelBar


class ResultsTab(Tab):
    step = Step.RESULTS
    title = "Results"
    watches = MODEL_STATE | {"undrawn", "specification"}

    def need(self) -> Need | None:
        return self.need_model("see how well it predicts mixes that it has not seen")

    def build(self) -> QLayout:
        workspace = self.workspace
        self.report_button = button(
            "Export report…", partial(export_report, workspace), tip="A PDF to sign, or a workbook."
        )
        self.model_button = button(
            "Export model…", partial(export_model, workspace), tip="A file that predicts by itself."
        )
        self.calculator_button = button(
            "Excel calculator…",
            partial(export_calculator, workspace),
            tip="A workbook that predicts with live formulas.",
        )
        self.study_button = button(
            "Export study…", partial(export_study, workspace), tip="Every figure, the numbers and a methods text."
        )
        self.next_button = button("Next: predict", partial(workspace.tab_wanted.emit, Step.PREDICT), "primary")
        self.bar = ModelBar(
            workspace,
            actions=(
                self.report_button,
                self.model_button,
                self.calculator_button,
                self.study_button,
                self.next_button,
            ),
        )
        self.error_words = label(wrap=True)
        self.verdict_words = label(wrap=True)
        words = column(
            label("Can I trust it?", "heading"), self.error_words, label(), label("Which is best?", "heading")
        )
        words.addWidget(self.verdict_words)
        words.addStretch()
        verdicts = card("", scrolling(words))
        verdicts.setFixedWidth(310)
        self.of_model = FigureBrowser(workspace)
        self.of_run = FigureBrowser(workspace)
        self._comparison: Comparison | None = None
        self.drawn_button = button("Models to draw", tip="Tick the models that the charts of all models show.")
        self.drawn_button.setMenu(QMenu(self))
        self.drawn_button.menu().triggered.connect(self._choose_drawn)
        self.of_run.beside_variant.addWidget(self.drawn_button)
        self.pages = QTabWidget()
        for browser, title in ((self.of_model, "This model"), (self.of_run, "All models")):
            browser.key_clicked.connect(workspace.show_row)
            browser.setContentsMargins(0, 8, 0, 0)
            self.pages.addTab(browser, title)
        return column(self.bar, (row(verdicts, (card("", self.pages), 1), spacing=10), 1), spacing=10)

    def refresh(self, changed: frozenset[str]) -> None:
        results = self.project.state.results
        model = self.project.model
        assert results is not None
        assert model is not None
        self.bar.refresh()
        if changed & {"results", "selected", "specification"}:
            state = self.project.state
            offers = partial(model_offers, model, state.specification)
            self.error_words.setText("\n\n".join(error_in_words(model)))
            self.workspace.jobs.start("listing its figures", lambda _: offers(), self.of_model.show_offers)
        self.study_button.setEnabled(not model.summary)
        if changed & {"results", "undrawn"}:
            self._list_drawn(results)
        if "undrawn" in changed and "results" not in changed:
            self._offer_comparisons(results)
        if "results" in changed:
            self.verdict_words.setText("Comparing…")
            self.workspace.jobs.start(
                "comparing", lambda _: compare(results.models, results.outside), partial(self._show, results)
            )

    def _show(self, results: TrainingRun, comparison: Comparison | None) -> None:
        if comparison:
            words = "\n\n".join(verdict(comparison))
        elif results.models[0].summary:
            words = "This model was shared without its tested mixes, so it cannot be compared or charted."
        else:
            words = "Models are compared on held-out mixes, and these were not tested on any."
        self.verdict_words.setText(words)
        self._comparison = comparison
        self._offer_comparisons(results)

    def _offer_comparisons(self, results: TrainingRun) -> None:
        drawn = drawn_models(self.project.state)
        comparison = self._comparison
        self.workspace.jobs.start(
            "listing figures", lambda _: comparison_offers(drawn, comparison, results.outside), self.of_run.show_offers
        )

    def _list_drawn(self, results: TrainingRun) -> None:
        menu = self.drawn_button.menu()
        names = [model.name for model in results.models]
        if [action.data() for action in menu.actions()] != names:
            menu.clear()
            for name in names:
                action = menu.addAction(name)
                action.setCheckable(True)
                action.setData(name)
        drawn = [model.name for model in drawn_models(self.project.state)]
        for action in menu.actions():
            action.setChecked(action.data() in drawn)
        self.drawn_button.setVisible(len(names) > 1)

    def _choose_drawn(self) -> None:
        actions = self.drawn_button.menu().actions()
        self.project.update(undrawn=tuple(action.data() for action in actions if not action.isChecked()))
