"""The Predict tab's page for a mix that is typed in."""

from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QTabWidget, QWidget

from core.analysis.shapley import why_this_value
from core.common.monitor import Monitor
from core.prediction.every_test import every_test_table
from core.prediction.form import fits_model
from core.prediction.sheets import TypedMix
from core.prediction.what_if import MixView, checked_view, typical_mix, view_of_mix
from gui.exports import export_predictions
from gui.tabs.predict.form import MixForm
from gui.widgets.basics import STRETCH, button, card, column, combo, fill_combo, holder, label, row
from gui.widgets.figure_view import FigureView
from gui.widgets.notice import Notice
from gui.workspace import Workspace


class OneMixPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._project = workspace.project
        self.form: MixForm | None = None
        self.view: MixView | None = None
        self._form_area = QScrollArea(widgetResizable=True)
        self._form_area.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.keep_button = button("&Keep this mix", self._keep, tip="Keep it beside others, to compare or report.")
        reset = button("Reset", lambda: self._project.update(form=None), tip="Go back to a typical tested mix.")
        fields = card("", (self._form_area, 1), row(self.keep_button, reset, STRETCH))
        fields.setFixedWidth(385)
        self.answer = label(role="answer")
        self.detail = label(wrap=True)
        self.verdict = label(role="strong", wrap=True)
        self.note = Notice()
        self.scale = FigureView(workspace, compact=True)
        self.scale.setFixedHeight(112)
        words = row(self.answer, (column(self.detail, self.verdict, spacing=0), 1), spacing=20)
        answer = card("", words, self.scale, self.note, spacing=2)
        self.setLayout(row(fields, (column(answer, (card("", self._build_pages()), 1), spacing=10), 1), spacing=10))

    def _build_pages(self) -> QTabWidget:
        self.varied = combo(tip="The input to move across its tested range.", characters=24)
        self.varied.activated.connect(self._predict)
        self.curve = FigureView(self._workspace, compact=True)
        self.why = FigureView(self._workspace, compact=True)
        self.every_test = FigureView(self._workspace)
        self.nearest = FigureView(self._workspace)
        self.kept_chart = FigureView(self._workspace, compact=True)
        self.kept_table = FigureView(self._workspace, compact=True)
        self.nearest.key_clicked.connect(self._workspace.show_row)
        self.remove_button = button("Remove", self._remove, tip="Remove the selected mix.")
        self.export_button = button("Export…", self._export, tip="Save these mixes and their predictions.")
        self._kept_hint = label(
            "Press “Keep this mix” to set mixes side by side. A report can be on any of them.", "muted", wrap=True
        )
        kept = row((self.kept_chart, 2), (self.kept_table, 3))
        self.pages = QTabWidget()
        layouts = {
            "What if": column(row(label("Change"), self.varied, STRETCH), (self.curve, 1), spacing=0),
            "Every test": column(self.every_test),
            "Why this value": column(self.why),
            "Nearest tested mixes": column(self.nearest),
            "Side by side": column((kept, 1), row((self._kept_hint, 1), self.remove_button, self.export_button)),
        }
        for title, layout in layouts.items():
            layout.setContentsMargins(0, 6, 0, 0)
            self.pages.addTab(holder(layout), title)
        self.pages.currentChanged.connect(self._explain)
        return self.pages

    def refresh(self) -> None:
        state = self._project.state
        model = self._project.model
        assert model is not None
        if self.form is None or self.form.model is not model:
            self.form = MixForm(model)
            self.form.setProperty("role", "page")
            self.form.edited.connect(lambda mix: self._project.update(form=mix))
            self._form_area.setWidget(self.form)
            for first, second in pairwise([self._form_area, *self.form.tab_order]):
                self.setTabOrder(first, second)
            headers = [spec.header for spec in model.table.inputs]
            fill_combo(self.varied, zip(headers, headers, strict=True), self.varied.currentData())
        if state.form is not self.form.mix:
            self.form.show_mix(state.form if state.form and fits_model(state.form, model) else typical_mix(model))
        self._predict()

    def _predict(self) -> None:
        assert self.form is not None
        state = self._project.state
        model = self.form.model
        mix = self.form.mix
        varied = self.varied.currentIndex()

        def run(monitor: Monitor) -> tuple[MixView, str]:
            return checked_view(
                model, view_of_mix(model, mix, state.mixes, varied, state.level), mix, state.limit, monitor
            )

        self._workspace.jobs.start("one mix", run, lambda found: self._show(*found))
        self._explain()

    def _explain(self) -> None:
        """Each only while its page is in view, since it takes many predictions."""
        if self.form is None:
            return
        model = self.form.model
        mix = self.form.mix
        jobs = self._workspace.jobs
        level = self._project.state.level
        if self.pages.currentWidget().isAncestorOf(self.why):
            jobs.start("why this value", lambda _: why_this_value(model, mix), self.why.show_figure)
        if self.pages.currentWidget().isAncestorOf(self.every_test):
            jobs.start("every test", lambda _: every_test_table(model, mix, level), self.every_test.show_figure)

    def _show(self, view: MixView, verdict: str) -> None:
        self.view = view
        self.verdict.setText(verdict)
        self.verdict.setVisible(bool(verdict))
        self.answer.setText(view.answer)
        self.detail.setText(view.detail)
        self.note.say(view.note, "warning" if view.is_doubtful else "info")
        self.keep_button.setEnabled(view.scale is not None)
        for place, figure in (
            (self.scale, view.scale),
            (self.curve, view.curve),
            (self.nearest, view.nearest),
            (self.kept_chart, view.kept_chart),
            (self.kept_table, view.kept_table),
        ):
            place.show_figure(figure)
        for each in (self.remove_button, self.export_button):
            each.setEnabled(view.kept is not None)

    def _keep(self) -> None:
        """A mix with the name of a kept one takes its place."""
        assert self.form is not None
        mix = self.form.mix
        kept: dict[str, TypedMix] = {each.name: each for each in (*self._project.state.mixes, mix)}
        name = next(name for number in range(len(kept) + 1, 2 * len(kept) + 3) if (name := f"Mix {number}") not in kept)
        self._project.update(mixes=tuple(kept.values()), form=mix.replace(name=name))
        self.pages.setCurrentIndex(self.pages.count() - 1)

    def _remove(self) -> None:
        mixes = self._project.state.mixes
        chosen = {index.row() for index in self.kept_table.table_view.selectedIndexes()} or {len(mixes) - 1}
        self._project.update(mixes=tuple(mix for place, mix in enumerate(mixes) if place not in chosen))

    def _export(self) -> None:
        if self.view and self.view.kept:
            export_predictions(self._workspace, self.view.kept)
