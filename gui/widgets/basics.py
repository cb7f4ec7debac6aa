"""Labels, buttons and layouts in the product's style. Whatever text they are given is shown as typed."""

import html
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from PySide6.QtCore import QObject, QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QButtonGroup,
    QCheckBox,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QListWidget,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from core.common.formatting import one_line

STRETCH = None
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""A widget or layout, alone or with its share of the spare room; `STRETCH` is empty spare room."""


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """`role` is title, answer, figure, unit, verdict, heading, strong, muted or fault."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    return widget


def tooltip(text: str) -> str:
    """Qt reads a tooltip as HTML if it looks like it, so it is always given as HTML."""
    if text:
        return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>"
    return ""


def literal(text: str) -> str:
    """Text for a button, check box or menu, in which & would mark a shortcut."""
    return text.replace("&", "&&")


def button(text: str, action: Callable[[], object] | None = None, role: str = "", tip: str = "") -> QPushButton:
    """`role` is primary or link."""
    widget = QPushButton(text)
    widget.setAutoDefault(False)
    widget.setProperty("role", role)
    widget.setToolTip(tooltip(tip))
    if role == "link":
        widget.setCursor(Qt.CursorShape.PointingHandCursor)
    if action:
        widget.clicked.connect(lambda: action())
    return widget


def switch(parent: QWidget, *buttons: QPushButton) -> QButtonGroup:
    """Buttons of which one is down at a time, at first the first. Each one's id is its place."""
    group = QButtonGroup(parent)
    for place, each in enumerate(buttons):
        each.setCheckable(True)
        each.setChecked(not place)
        group.addButton(each, place)
    return group


def check_box(text: str, tip: str = "") -> QCheckBox:
    widget = QCheckBox(text)
    widget.setToolTip(tooltip(tip))
    widget.setAccessibleDescription(tip)
    return widget


def side_list(name: str, width: int) -> QListWidget:
    """A list that picks what is shown beside it. `name` is for screen readers."""
    widget = QListWidget()
    widget.setAccessibleName(name)
    widget.setProperty("role", "menu")
    widget.setFixedWidth(width)
    widget.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    widget.ensurePolished()
    return widget


def combo(items: Iterable[tuple[Any, str]] = (), tip: str = "", characters: int = 12) -> QComboBox:
    """Of (value, words) pairs. A long entry does not widen it."""
    widget = QComboBox()
    widget.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    widget.setMinimumContentsLength(characters)
    widget.setMaxVisibleItems(16)
    widget.setToolTip(tooltip(tip))
    fill_combo(widget, items)
    return widget


def fill_combo(widget: QComboBox, items: Iterable[tuple[Any, str]], current: Any = None) -> None:
    """Replace the entries and choose the one whose value is `current`, without signalling."""
    with quietly(widget):
        widget.clear()
        for value, words in items:
            widget.addItem(one_line(words), value)
        widget.setCurrentIndex(max(widget.findData(current), 0))


@contextmanager
def quietly(*objects: QObject) -> Iterator[None]:
    """For showing state in a control without its being taken for the user's doing."""
    blockers = [QSignalBlocker(each) for each in objects]
    try:
        yield
    finally:
        for blocker in blockers:
            blocker.unblock()


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Set a property that the style depends on."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def _fill(layout: QBoxLayout, parts: Iterable[Part], margin: int, spacing: int) -> None:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        item, share = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, share)
        else:
            layout.addWidget(item, share)


def row(*parts: Part, margin: int = 0, spacing: int = 8) -> QHBoxLayout:
    _fill(layout := QHBoxLayout(), parts, margin, spacing)
    return layout


def column(*parts: Part, margin: int = 0, spacing: int = 8) -> QVBoxLayout:
    _fill(layout := QVBoxLayout(), parts, margin, spacing)
    return layout


def holder(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setProperty("role", "page")
    widget.setLayout(layout)
    return widget


def card(title: str, *parts: Part, spacing: int = 8) -> QFrame:
    frame = QFrame()
    frame.setProperty("role", "card")
    frame.setLayout(column(*([label(title, "heading")] if title else []), *parts, margin=12, spacing=spacing))
    return frame


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(holder(layout))
    return area


def size_dialog(dialog: QWidget, width: int, height: int) -> None:
    """No larger than the window that it opens over, which fits the screen."""
    size = QSize(width, height)
    if parent := dialog.parentWidget():
        size = size.boundedTo(parent.window().size())
    dialog.resize(size)


def empty(layout: QLayout) -> None:
    """Remove and delete all that a layout holds."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            empty(inner)
            inner.deleteLater()
