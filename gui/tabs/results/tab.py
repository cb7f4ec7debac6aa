"""Can I trust it, and which is best?"""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QLayout, QMenu, QPushButton, QTabWidget

from core.analysis.catalogue import comparison_offers, model_offers
from core.analysis.comparison import Comparison, compare
from core.analysis.headline import headline, headline_chart
from core.analysis.verdict import error_in_words, verdict
from core.project.publishing import drawn_models
from core.project.state import TrainingRun
from core.project.tracking import predicting_model, shift_warning
from core.training.trained import TrainedModel
from gui.exports import export_calculator, export_model, export_report, export_study
from gui.steps import Step
from gui.tabs.base import Need, Tab
from gui.tabs.results.summary import SummaryPage
from gui.widgets.basics import STRETCH, button, card, column, holder, label, row, scrolling
from gui.widgets.figure_view import FigureBrowser
from gui.widgets.model_bar import MODEL_STATE, ModelBar
from gui.workspace import Workspace


class ResultsTab(Tab):
    step = Step.RESULTS
    title = "Results"
    watches = MODEL_STATE | {"undrawn", "specification", "units"}

    def need(self) -> Need | None:
        return self.need_model("see how well it predicts mixes that it has not seen")

    def build(self) -> QLayout:
        workspace = self.workspace
        go_to = workspace.tab_wanted.emit
        self.design_button = button(
            "Design a mix", partial(go_to, Step.DESIGN), tip="Find mixes that meet a specification."
        )
        self.next_button = button("Predict a mix", partial(go_to, Step.PREDICT), "primary", "What will a mix measure?")
        self.bar = ModelBar(workspace, actions=(self.design_button, self.next_button))
        self.summary = SummaryPage(workspace)
        self.error_words = label(wrap=True)
        self.verdict_words = label(wrap=True)
        trust = card("Can I trust it?", scrolling(column(self.error_words, STRETCH)))
        best = card("Which is best?", scrolling(column(self.verdict_words, STRETCH)))
        self.of_model = FigureBrowser(workspace)
        self.of_run = FigureBrowser(workspace)
        self._comparison: Comparison | None = None
        self.drawn_button = button("Models to draw", tip="Tick the models that the charts of all models show.")
        self.drawn_button.setMenu(QMenu(self))
        self.drawn_button.menu().triggered.connect(self._choose_drawn)
        self.of_run.beside_variant.addWidget(self.drawn_button)
        self.pages = QTabWidget()
        self.pages.setProperty("role", "bare")
        pages = {
            "Summary": self.summary,
            "Can I trust it?": holder(row((trust, 1), (best, 1), spacing=10)),
            "This model": holder(column(card("", self.of_model))),
            "All models": holder(column(card("", self.of_run))),
        }
        for title, page in pages.items():
            page.setContentsMargins(0, 8, 0, 0)
            self.pages.addTab(page, title)
        for browser in (self.of_model, self.of_run):
            browser.key_clicked.connect(workspace.show_row)
        self.pages.setCornerWidget(holder(self._build_exports()))
        return column(self.bar, (self.pages, 1), spacing=4)

    def _build_exports(self) -> QLayout:
        def link(words: str, export: Callable[[Workspace], None], tip: str) -> QPushButton:
            return button(words, partial(export, self.workspace), "link", tip)

        self.report_button = link("Report…", export_report, "A PDF to sign, or a workbook.")
        self.model_button = link("Model…", export_model, "A file that predicts by itself.")
        self.calculator_button = link("Excel calculator…", export_calculator, "A workbook with live formulas.")
        self.study_button = link("Study…", export_study, "Every figure, the numbers and a methods text.")
        links = (self.report_button, self.model_button, self.calculator_button, self.study_button)
        return row(label("Export", "muted"), *links, spacing=12)

    def refresh(self, changed: frozenset[str]) -> None:
        results = self.project.state.results
        model = self.project.model
        assert results is not None
        assert model is not None
        self.bar.refresh()
        self.summary.show_headline(headline(model, self.project.out_of_date, [shift_warning(self.project.state)]))
        if changed & {"results", "selected", "units"}:
            self._draw_parity(model)
        if changed & {"results", "selected", "specification", "log", "units"}:
            state = self.project.state
            offers = partial(model_offers, model, state.specification)
            self.error_words.setText("\n\n".join(error_in_words(predicting_model(state))))
            self.workspace.jobs.start("listing its figures", lambda _: offers(), self.of_model.show_offers)
        self.study_button.setEnabled(not model.summary)
        if changed & {"results", "undrawn"}:
            self._list_drawn(results)
        if "undrawn" in changed and not changed & {"results", "units"}:
            self._offer_comparisons(results)
        if changed & {"results", "units"}:
            self.verdict_words.setText("Comparing…")
            self.workspace.jobs.start(
                "comparing", lambda _: compare(results.models, results.outside), partial(self._show, results)
            )

    def _draw_parity(self, model: TrainedModel) -> None:
        """The chart of the model before goes at once, so that it never stands under this one's figures."""
        self.workspace.jobs.stop("parity")
        if model.summary:
            self.summary.show_parity(None, "This model was shared without its tested mixes, so there is no chart.")
        elif model.main_trial is None:
            self.summary.show_parity(None, "No mix was hidden from this model, so there is nothing to chart yet.")
        else:
            self.summary.show_parity(None)
            self.workspace.jobs.start("parity", lambda _: headline_chart(model), self.summary.show_parity)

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
