"""The Predict tab's page for a mix that is typed in."""

from functools import partial
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QTabWidget, QWidget

from core.analysis.shapley import why_this_value
from core.common.monitor import Monitor
from core.design.changing import MixChanger, WhatIf
from core.figures.display_units import chosen_units
from core.prediction.every_test import every_test_table
from core.prediction.form import at_specified_age, fits_model
from core.prediction.sheets import TypedMix
from core.prediction.what_if import MixView, starting_mix, view_of_mix
from core.project.tracking import predicting_model
from gui.exports import export_predictions, export_ticket
from gui.tabs.predict.form import MixForm
from gui.tabs.predict.measured import MeasuredStrip
from gui.widgets.basics import (
    STRETCH,
    button,
    card,
    column,
    combo,
    empty,
    fill_combo,
    holder,
    label,
    restyle,
    row,
    scrolling,
)
from gui.widgets.figure_view import FigureView
from gui.widgets.notice import Notice
from gui.workspace import Workspace

ANSWER_WIDTH = 265
ANSWER_HEIGHT = 80
LEAST_CHART_HEIGHT = 230
NO_SPECIFICATION = "Choose a specification above, or press “Specify…”, to see each requirement with its chance."
VERDICT_KINDS = {"pass": "good", "doubt": "warning", "fail": "error"}


class OneMixPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._project = workspace.project
        self.form: MixForm | None = None
        self.view: MixView | None = None
        self._made_for: tuple[object, ...] = ()
        self._specification = self._project.state.specification
        self._what_if: WhatIf | None = None
        self._form_area = QScrollArea(widgetResizable=True)
        self._form_area.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.balance = label(wrap=True)
        self.fill_button = button("Fill the volume", self._fill, "link", "Scale the aggregates to the right yield.")
        self.keep_button = button("&Keep this mix", self._keep, tip="Keep it beside others, to compare or report.")
        self.ticket_button = button(
            "&Batch ticket…", partial(export_ticket, workspace), tip="What to weigh out for a trial of this mix."
        )
        reset = button(
            "Reset", lambda: self._project.update(form=None), tip="Go back to a mix like those that were tested."
        )
        actions = row(self.keep_button, self.ticket_button, STRETCH, reset)
        fields = card("", (self._form_area, 1), row((self.balance, 1), self.fill_button), actions)
        fields.setFixedWidth(350)
        self._strip_place = column()
        self.subject = label(role="muted")
        self.answer = label(role="answer")
        self.detail = label()
        self.verdict = Notice()
        self.note = Notice()
        remarks = scrolling(column(self.verdict, self.note, STRETCH, spacing=4))
        remarks.setFixedHeight(ANSWER_HEIGHT)
        figures = holder(column(self.subject, self.answer, self.detail, STRETCH, spacing=0))
        figures.setFixedWidth(ANSWER_WIDTH)
        answer = card("", self._strip_place, row(figures, (remarks, 1)), spacing=6)
        self.setLayout(row(fields, (column(answer, (card("", self._build_pages()), 1), spacing=10), 1), spacing=10))

    def _build_pages(self) -> QTabWidget:
        self.varied = combo(tip="What to move across its tested range. A proportion keeps the yield.", characters=24)
        self.varied.activated.connect(self._explain)
        self.requirements = FigureView(self._workspace, compact=True)
        self._no_specification = label(NO_SPECIFICATION, "muted", wrap=True)
        self.scale = FigureView(self._workspace, compact=True)
        self.scale.setMaximumHeight(150)
        self.curve = FigureView(self._workspace, compact=True)
        self.steps = FigureView(self._workspace, compact=True)
        self.steps.key_clicked.connect(self._take_step)
        self.why = FigureView(self._workspace, compact=True)
        for chart in (self.curve, self.why):
            chart.setMinimumHeight(LEAST_CHART_HEIGHT)
        self.every_test = FigureView(self._workspace)
        self.nearest = FigureView(self._workspace)
        self.kept_chart = FigureView(self._workspace, compact=True)
        self.kept_table = FigureView(self._workspace, compact=True)
        self.kept_table.setMinimumHeight(LEAST_CHART_HEIGHT)
        self.nearest.key_clicked.connect(self._workspace.show_row)
        self.remove_button = button("Remove", self._remove, tip="Remove the selected mix.")
        self.export_button = button("Export…", self._export, tip="Save these mixes and their predictions.")
        self._kept_hint = label(
            "Press “Keep this mix” to set mixes side by side. A report can be on any of them.", "muted", wrap=True
        )
        kept = row((self.kept_chart, 2), (self.kept_table, 3))
        change = column(row(label("Change"), (self.varied, 1)), (self.steps, 1))
        self.pages = QTabWidget()
        layouts = {
            "Requirements": column((self.requirements, 1), (self.scale, 1), (self._no_specification, 1)),
            "What if": row((self.curve, 1), (change, 1)),
            "Every test": column(self.every_test),
            "Why this value": column(self.why),
            "Nearest mixes": column(self.nearest),
            "Side by side": column((kept, 1), row((self._kept_hint, 1), self.remove_button, self.export_button)),
        }
        for title, layout in layouts.items():
            layout.setContentsMargins(0, 6, 0, 0)
            self.pages.addTab(scrolling(layout), title)
        self.pages.currentChanged.connect(self._explain)
        return self.pages

    def refresh(self) -> None:
        state = self._project.state
        model = self._project.model
        assert model is not None
        made_for = (model, state.request, chosen_units())
        if self.form is None or any(now is not then for now, then in zip(made_for, self._made_for, strict=True)):
            self._made_for = made_for
            self._build_form(MixChanger(model, state.request))
        assert self.form is not None
        mix = state.form
        if mix is None or not fits_model(mix, model):
            mix = at_specified_age(model, starting_mix(model), state.specification)
        elif state.specification is not self._specification:
            # The headline must not stand at another age than the chance beside it.
            mix = at_specified_age(model, mix, state.specification)
            if mix != state.form:
                self._project.update(form=mix)
        self._specification = state.specification
        if mix is not self.form.mix:
            self.form.show_mix(mix)
        self.strip.show_mix(mix)
        self._predict()

    def _build_form(self, changer: MixChanger) -> None:
        self._changer = changer
        self.form = MixForm(changer)
        self.form.setProperty("role", "page")
        self.strip = MeasuredStrip(changer.model)
        for part in (self.form, self.strip):
            part.edited.connect(self._take_edit)
        self._form_area.setWidget(self.form)
        empty(self._strip_place)
        self._strip_place.addWidget(self.strip)
        self.strip.setVisible(bool(self.strip.lines))
        for first, second in pairwise([self._form_area, *self.form.tab_order, *self.strip.lines, self.keep_button]):
            self.setTabOrder(first, second)
        fill_combo(self.varied, ((lever.key, lever.title) for lever in changer.levers), self.varied.currentData())

    def _take_edit(self, mix: TypedMix) -> None:
        """Both parts of the form hear of it at once, so that neither can undo the other's next edit."""
        assert self.form is not None
        if mix is not self.form.mix:
            self.form.show_mix(mix)
        self.strip.show_mix(mix)
        self._project.update(form=mix)

    def _predict(self) -> None:
        assert self.form is not None
        state = self._project.state
        model = predicting_model(state)
        mix = self.form.mix
        self.balance.setText(self._changer.balance_in_words(mix))
        is_off_yield = bool(self.balance.text()) and self._changer.is_off_yield(mix)
        restyle(self.balance, "role", "fault" if is_off_yield else "")
        self.fill_button.setVisible(is_off_yield)

        def run(monitor: Monitor) -> MixView:
            return view_of_mix(model, mix, state.mixes, state.specification, state.level, monitor)

        self._workspace.jobs.start("one mix", run, self._show, failed=self._fail)
        self._explain()

    def _explain(self) -> None:
        """Each only while its page is in view, since it takes many predictions."""
        if self.form is None or self.form.model is not self._project.model:
            return
        model = predicting_model(self._project.state)
        mix = self.form.mix
        jobs = self._workspace.jobs
        level = self._project.state.level
        page = self.pages.currentWidget()
        if page.isAncestorOf(self.curve):
            what_if = partial(self._changer.what_if, mix, self.varied.currentIndex(), level)
            jobs.start("what if", lambda _: what_if(), self._show_what_if)
        if page.isAncestorOf(self.why):
            jobs.start("why this value", lambda _: why_this_value(model, mix), self.why.show_figure)
        if page.isAncestorOf(self.every_test):
            jobs.start("every test", lambda _: every_test_table(model, mix, level), self.every_test.show_figure)

    def _show(self, view: MixView) -> None:
        self.view = view
        self.subject.setText(view.subject)
        self.answer.setText(view.answer)
        self.detail.setText(view.detail.replace("  ·  ", "\n"))
        if view.headline:
            self.verdict.say(f"{view.headline}. {view.verdict}", VERDICT_KINDS[view.headline.outcome])
        else:
            self.verdict.clear()
        self.note.say(view.note, "warning" if view.is_doubtful else "info")
        for each in (self.keep_button, self.ticket_button):
            each.setEnabled(view.scale is not None)
        for place, figure in (
            (self.requirements, view.requirements),
            (self.scale, view.scale),
            (self.nearest, view.nearest),
            (self.kept_chart, view.kept_chart),
            (self.kept_table, view.kept_table),
        ):
            place.show_figure(figure)
        self.requirements.setVisible(view.requirements is not None)
        self.scale.setVisible(view.requirements is None or len(view.requirements.rows) == 1)
        self._no_specification.setVisible(not self._project.state.specification.requirements)
        for each in (self.remove_button, self.export_button):
            each.setEnabled(view.kept is not None)

    def _fail(self, error: Exception) -> None:
        """What is on show is of other settings, so it must go."""
        for words in (self.subject, self.detail):
            words.clear()
        self.answer.setText("No prediction")
        self.verdict.clear()
        for figure in (self.requirements, self.scale, self.kept_table):
            figure.show_figure(None)
        self._workspace.report(error)

    def _show_what_if(self, what_if: WhatIf | None) -> None:
        self._what_if = what_if
        self.curve.show_figure(what_if.chart if what_if else None)
        self.steps.show_figure(what_if.table if what_if else None)

    def _take_step(self, place: int) -> None:
        if self._what_if:
            self._project.update(form=self._what_if.mixes[place])

    def _fill(self) -> None:
        assert self.form is not None
        self._project.update(form=self._changer.filled(self.form.mix))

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
