"""The three choices that the Model tab leads with."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame, QRadioButton, QWidget

from core.training.choices import RECOMMENDED
from gui.widgets.basics import STRETCH, column, label, restyle, row

CHOICES = {
    RECOMMENDED: (
        "Recommended",
        "For predicting and designing your own mixes.",
        "Auto needs no settings. It is tested on hidden mixes beside each paper's best model and linear regression, "
        "and is used unless one of them is clearly better.",
    ),
    "whale": (
        "Whale study",
        "Repeats the whale paper on your data.",
        "ELM, random forest and Elman, as published: plain, and with WOA, MWOA and random search. Slower.",
    ),
    "firefly": (
        "Firefly study",
        "Repeats the firefly paper on your data.",
        "ANFIS, as published: plain, and with Firefly, Chaotic firefly, PSO, GA and random search. Slower.",
    ),
}


class _ChoiceCard(QFrame):
    """A click anywhere on it chooses it."""

    def __init__(self, title: str, purpose: str, details: str) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.button = QRadioButton(title)
        self.button.setAutoExclusive(False)
        self.button.setAccessibleDescription(f"{purpose} {details}")
        self.button.setProperty("role", "heading")
        words = (label(purpose, wrap=True), label(details, "muted", wrap=True))
        self.setLayout(column(self.button, *words, STRETCH, margin=16, spacing=6))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.button.click()


class ChoiceCards(QWidget):
    """`chosen` gives a key of `CHOICES`, and `buttons` are by those keys."""

    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._cards = {key: _ChoiceCard(*words) for key, words in CHOICES.items()}
        self.buttons = {key: card.button for key, card in self._cards.items()}
        for key, each in self.buttons.items():
            each.clicked.connect(partial(self._choose, key))
        self.setLayout(row(*((card, 4 if key == RECOMMENDED else 3) for key, card in self._cards.items()), spacing=10))

    def show_choice(self, chosen: str | None) -> None:
        for key, card in self._cards.items():
            card.button.setChecked(key == chosen)
            restyle(card, "chosen", key == chosen)

    def _choose(self, key: str, _is_checked: bool = False) -> None:
        self.show_choice(key)
        self.chosen.emit(key)
