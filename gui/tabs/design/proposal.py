"""The Design tab's answer: the mixes on a chart, one of them in full, and what was assumed."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QTabWidget, QWidget

from core.common.monitor import Point
from core.design import tables
from core.design.charts import live_chart, search_chart, trade_off_chart
from core.design.mix_in_words import mix_in_words
from core.design.proposal import Batch, Design
from core.design.ticket_tables import weigh_out_table
from core.design.wording import verdict_of, words_of
from core.figures.display_units import chosen_units
from core.figures.live import CurveLog
from core.prediction.compliance_tables import requirements_table
from gui.widgets.basics import STRETCH, Part, button, card, column, combo, fill_combo, holder, label, row, scrolling
from gui.widgets.figure_view import FigureView
from gui.widgets.notice import Notice
from gui.widgets.progress_line import ProgressLine
from gui.workspace import Workspace

VERDICT_HEIGHT = 70
LEAST_CHART_HEIGHT = 250
KEEP_HELP = "Keep it on the Predict tab, from where Service life can use it."


class ProposalView(QWidget):
    """`actions` stand beside its pages. `keep` is told the place of a mix that the user wants kept."""

    def __init__(
        self, workspace: Workspace, actions: tuple[Part, ...], stop: Callable[[], object], keep: Callable[[int], object]
    ) -> None:
        super().__init__()
        self._system = chosen_units()
        self.proposal: Design | Batch | None = None
        self._log = CurveLog()
        self._objective = "co2"
        self.mix_words = label(role="strong", wrap=True)
        self.verdict = Notice()
        verdict = scrolling(column(self.verdict))
        verdict.setFixedHeight(VERDICT_HEIGHT)
        self.cautions = label(role="muted", wrap=True)
        self.invitation = label(role="muted", wrap=True)
        self.invitation.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.chart = FigureView(workspace, compact=True)
        self.recipe = FigureView(workspace, compact=True)
        self.requirements = FigureView(workspace, compact=True)
        self.table, self.weighing, self.assumptions, self.curve = (FigureView(workspace) for _ in range(4))
        self.chooser = combo(tip="Or click a mix on the chart.")
        self.chooser.setAccessibleName("Mix shown")
        self.chooser.activated.connect(self.choose)
        self.chart.key_clicked.connect(self.choose)
        self.table.key_clicked.connect(self.choose)
        self.keep_button = button("&Keep this mix", lambda: keep(self.chooser.currentIndex()), tip=KEEP_HELP)
        self.progress = ProgressLine(stop)
        self.live = FigureView(workspace, compact=True)
        self.recipe.setFixedWidth(330)
        self.chart.setMinimumHeight(LEAST_CHART_HEIGHT)
        self.pages = QTabWidget()
        layouts = {
            "Requirements": column(self.mix_words, (self.requirements, 1), spacing=4),
            "Trade-off": row((self.chart, 1), self.recipe),
            "All mixes": column(self.table),
            "Weigh out": column(self.weighing),
            "Assumptions": column(self.assumptions),
            "Search": column(self.curve),
        }
        for title, layout in layouts.items():
            layout.setContentsMargins(0, 8, 0, 0)
            self.pages.addTab(scrolling(layout), title)
        mix_line = row(self.chooser, self.keep_button, STRETCH, *actions)
        self._states = QStackedWidget()
        for layout in (
            column(STRETCH, self.invitation, STRETCH, margin=120),
            column(self.progress, (self.live, 1)),
            column(verdict, mix_line, (self.pages, 1), self.cautions, spacing=6),
        ):
            self._states.addWidget(holder(layout))
        self.setLayout(column(card("", (self._states, 1))))

    def show_proposal(
        self, proposal: Design | Batch | None, litres: float, out_of_date: str, again: Callable[[], object]
    ) -> None:
        """`out_of_date` says why it is, and takes the place of its verdict. `again` searches anew."""
        is_stale = bool(out_of_date)
        self._states.setCurrentIndex(2 if proposal else 0)
        was_shown = proposal is self.proposal
        self.proposal = proposal
        if proposal is None:
            return
        is_design = isinstance(proposal, Design)
        if is_stale:
            self.verdict.say(f"Out of date. {out_of_date}", "warning", ("Search again", again))
        else:
            self.verdict.say("\n".join(verdict_of(proposal)), _kind_of(proposal))
        self.weighing.show_figure(weigh_out_table(proposal, litres))
        self.keep_button.setEnabled(not is_stale)
        if was_shown and self._system == chosen_units():
            return
        self._system = chosen_units()
        place = self.chooser.currentIndex() if was_shown else 0
        self.cautions.setText(" ".join(words_of(proposal).cautions))
        fill_combo(self.chooser, enumerate(proposal.mixes.names))
        self.table.show_figure(tables.mixes_table(proposal))
        self.assumptions.show_figure(tables.assumptions_table(proposal))
        self.pages.setTabText(1, "Trade-off" if is_design else "Chart")
        self.pages.setTabVisible(0, is_design)
        self.pages.setTabVisible(self.pages.count() - 1, is_design)
        if isinstance(proposal, Design):
            self.curve.show_figure(search_chart(proposal.curve, proposal.request.aims.objective, proposal.met))
        self.choose(place)
        if not was_shown:
            self.pages.setCurrentIndex(0 if is_design else 1)

    def choose(self, place: int) -> None:
        assert self.proposal is not None
        self.chooser.setCurrentIndex(place)
        self.chart.show_figure(trade_off_chart(self.proposal, place))
        self.recipe.show_figure(tables.one_mix_table(self.proposal, place))
        self.mix_words.setText(mix_in_words(self.proposal, place))
        if isinstance(self.proposal, Design):
            self.requirements.show_figure(requirements_table(self.proposal.compliance, place))

    def begin(self, objective: str) -> None:
        self._log = CurveLog()
        self._objective = objective
        self.live.show_figure(None)
        self.progress.begin()
        self._states.setCurrentIndex(1)

    def add_points(self, points: list[Point]) -> None:
        self._log.add(points)
        self.live.show_figure(live_chart(self._log, self._objective))


def _kind_of(proposal: Design | Batch) -> str:
    if not isinstance(proposal, Design):
        return "info"
    if not proposal.met or proposal.compliance.unchecked:
        return "warning"
    return "good" if proposal.claims_confidence else "info"
