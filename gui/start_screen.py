"""The first thing seen: open a file, or try an example."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QIcon, QShowEvent
from PySide6.QtWidgets import QWidget

from core.project.examples import examples
from gui.preferences import recent_files
from gui.widgets.basics import STRETCH, button, card, column, empty, holder, label, literal, row, scrolling, tooltip
from resources import RESOURCES

ICON = str(RESOURCES / "icons" / "chlorcast.svg")


class StartScreen(QWidget):
    open_wanted = Signal()
    paste_wanted = Signal()
    life_wanted = Signal()
    path_chosen = Signal(object)
    example_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        logo = label()
        logo.setPixmap(QIcon(ICON).pixmap(60, 60))
        promise = label("What a new mix will measure, how sure that is, and what to cast next.", "muted")
        self.open_button = button(
            "&Open a file…", self.open_wanted.emit, "primary", "A spreadsheet, a model or a project."
        )
        self._recent = column(spacing=0)
        own = card(
            "Your own tests",
            label("Open your spreadsheet as it is: one row for each test, with the mix and its result.", wrap=True),
            row(self.open_button, button("&Paste cells from Excel", self.paste_wanted.emit), STRETCH),
            label("You can also drop a file on this window.", "muted"),
            self._recent,
            STRETCH,
            button(
                "Service life from a measured coefficient", self.life_wanted.emit, "link", "It needs no spreadsheet."
            ),
            spacing=10,
        )
        self.example_buttons = {}
        entries = []
        for key, example in examples().items():
            link = self.example_buttons[key] = button(example.title, partial(self.example_chosen.emit, example), "link")
            credit = label(example.credit, "muted", wrap=True)
            credit.setToolTip(tooltip(example.limits))
            entries.append(column(link, label(example.summary, wrap=True), credit, spacing=2))
        page = holder(
            column(
                row(logo, column(label("Chlorcast", "title"), promise, spacing=0), STRETCH, spacing=16),
                row((own, 2), (card("Or try an example", *entries, spacing=12), 3), spacing=16),
                spacing=24,
            )
        )
        page.setMaximumWidth(1000)
        self.setLayout(column(scrolling(column(STRETCH, row(STRETCH, (page, 100), STRETCH), STRETCH, margin=16))))

    def showEvent(self, event: QShowEvent) -> None:
        empty(self._recent)
        paths = recent_files()[:5]
        if paths:
            self._recent.addWidget(label("Recent", "strong"))
        self.recent_buttons = [
            button(literal(path.name[:45]), partial(self.path_chosen.emit, path), "link", str(path)) for path in paths
        ]
        for link in self.recent_buttons:
            self._recent.addWidget(link)
        super().showEvent(event)
