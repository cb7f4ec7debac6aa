"""The page that Results opens on: a verdict and three large figures, over the parity chart."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QStackedWidget, QWidget

from core.analysis.headline import Finding, Headline, KeyFigure
from core.common.formatting import count
from core.figures.figure import Chart
from gui.widgets.basics import STRETCH, card, column, empty, label, restyle, row, scrolling
from gui.widgets.figure_view import FigureView
from gui.workspace import Workspace

_SIGNS = {"pass": "✓", "doubt": "!", "fail": "✗"}
_TINTS = {"pass": "good", "doubt": "warning", "fail": "error"}


class _Tile(QFrame):
    def __init__(self, size: str) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.title = label(role="strong")
        self.value = label(role=size)
        self.unit = label(role="unit")
        self.note = label(role="muted", wrap=True)
        self.value.setIndent(0)
        self.unit.setAlignment(Qt.AlignmentFlag.AlignBottom)
        figure = row(self.value, self.unit, STRETCH, spacing=4)
        layout = column(self.title, figure, self.note, STRETCH, spacing=0)
        layout.setContentsMargins(14, 8, 10, 8)
        self.setLayout(layout)

    def show_figure(self, figure: KeyFigure) -> None:
        self.title.setText(figure.title)
        self.value.setText(figure.value)
        self.unit.setText(figure.unit)
        self.note.setText(figure.note)

    def show_verdict(self, verdict: Finding, others: int) -> None:
        note = "the reason is below"
        if verdict.outcome == "pass":
            note = "for mixes like those tested"
        elif others:
            note = f"and {count(others, 'more caution')}, below"
        self.show_figure(KeyFigure("Verdict", f"{_SIGNS[verdict.outcome]} {verdict.title}", note))
        restyle(self, "role", _TINTS[verdict.outcome])
        restyle(self.value, "outcome", verdict.outcome)


class SummaryPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.verdict = _Tile("verdict")
        self.error = _Tile("figure")
        self.coverage = _Tile("figure")
        self.mixes = _Tile("figure")
        self.parity = FigureView(workspace, compact=True)
        self.parity.key_clicked.connect(workspace.show_row)
        self.no_chart = label(role="muted", wrap=True)
        self.no_chart.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._chart_or_reason = QStackedWidget()
        self._chart_or_reason.addWidget(self.parity)
        self._chart_or_reason.addWidget(self.no_chart)
        self._lines = column(spacing=2)
        self._words = scrolling(column(self._lines, STRETCH))
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(10)
        for place, (tile, share) in enumerate(
            {self.error: 11, self.coverage: 8, self.mixes: 8, self.verdict: 12}.items()
        ):
            grid.addWidget(tile, 0, place)
            grid.setColumnStretch(place, share)
        grid.addWidget(card("", self._chart_or_reason), 1, 0, 1, 3)
        grid.addWidget(card("", self._words), 1, 3)
        grid.setRowStretch(1, 1)

    @property
    def words(self) -> str:
        """All that stands beside the chart."""
        return "\n".join(each.text() for each in self._words.findChildren(QLabel) if not each.isHidden())

    def show_headline(self, headline: Headline) -> None:
        self.verdict.show_verdict(headline.verdict, len(headline.findings) - 1)
        self.error.show_figure(headline.error)
        self.coverage.show_figure(headline.coverage)
        self.mixes.show_figure(headline.mixes)
        empty(self._lines)
        for finding in headline.findings:
            title = label(f"{_SIGNS[finding.outcome]} {finding.title}", "strong")
            title.setProperty("outcome", finding.outcome)
            self._add(title, label(finding.reason, wrap=True))
        if headline.other_errors:
            self._add(label("Other typical errors", "heading"))
        for name, error in headline.other_errors:
            self._add(label(name, "muted", wrap=True), label(error, "strong", wrap=True))

    def show_parity(self, chart: Chart | None, why_none: str = "") -> None:
        self.parity.show_figure(chart)
        self.no_chart.setText(why_none)
        self._chart_or_reason.setCurrentWidget(self.parity if chart else self.no_chart)

    def _add(self, *lines: QLabel) -> None:
        for line in lines:
            self._lines.addWidget(line)
        self._lines.addSpacing(8)
