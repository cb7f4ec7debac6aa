"""The strip at the foot of the window. It is always there, so a notice moves nothing and covers nothing."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QFrame, QMessageBox, QPushButton, QSizePolicy, QStatusBar, QWidget

from core.common.formatting import one_line
from gui.widgets.basics import button, empty, label, restyle, row, tooltip
from gui.widgets.notice import Answer

_SIGNS = {"info": "", "good": "✓", "warning": "!", "error": "✗"}
_OUTCOMES = {"info": "", "good": "pass", "warning": "doubt", "error": "fail"}
_LINES = 2


class _ShortText(QWidget):
    """As much of a text as fits on two lines."""

    text = ""

    def fits(self, text: str) -> bool:
        metrics = self.fontMetrics()
        needed = metrics.boundingRect(self.rect(), Qt.TextFlag.TextWordWrap, text)
        return needed.height() < (_LINES + 0.5) * metrics.lineSpacing() and needed.width() <= self.width()

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = self.text
        room = _LINES * self.width()
        while room > 0 and not self.fits(shown):
            shown = self.fontMetrics().elidedText(self.text, Qt.TextElideMode.ElideRight, room)
            room -= 30
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignVCenter, shown)


class WindowNotice(QFrame):
    """An error that a later notice takes the place of stays behind a button until it is read or dismissed."""

    def __init__(self) -> None:
        super().__init__()
        self.text = ""
        self.kind = "info"
        self.buttons: list[QPushButton] = []
        self._unread: list[str] = []
        self._sign = label(role="heading")
        self._words = _ShortText()
        self._answers = row(spacing=6)
        self.more_button = button("Read all", lambda: self._open(self.text), "link")
        self.earlier_button = button("✗ Earlier error", self._read_earlier, "link")
        self.earlier_button.setProperty("outcome", "fail")
        self.dismiss_button = button("Dismiss", self.clear, "link")
        parts = (self.more_button, self._answers, self.earlier_button, self.dismiss_button)
        layout = row(self._sign, (self._words, 1), *parts, spacing=10)
        layout.setContentsMargins(12, 0, 12, 0)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.addAction("Copy", lambda: QApplication.clipboard().setText(self.text))
        self.hide()

    def say(self, text: str, kind: str = "warning", *answers: Answer) -> None:
        """`kind` is info, good, warning or error. With no text, the notice hides."""
        if self.kind == "error" and self.text:
            self._unread.append(self.text)
        self._unread = [error for error in self._unread if text and error != text]
        self.text = text
        self.kind = kind
        self._words.text = one_line(text)
        self._words.setToolTip(tooltip(text))
        self._words.update()
        self.setAccessibleName(text)
        self._sign.setText(_SIGNS[kind])
        empty(self._answers)
        self.buttons = [button(*answer) for answer in answers]
        for each in self.buttons:
            self._answers.addWidget(each)
            each.show()
        self.earlier_button.setVisible(bool(self._unread))
        restyle(self._sign, "outcome", _OUTCOMES[kind])
        restyle(self, "role", kind)
        self.setVisible(bool(text))
        self._offer_the_rest()

    def clear(self) -> None:
        self.say("")

    def clear_unless_error(self) -> None:
        if self.kind != "error" and not self._unread:
            self.clear()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._offer_the_rest()

    def _offer_the_rest(self) -> None:
        layout = self.layout()
        assert layout is not None
        layout.activate()
        self.more_button.setVisible(not self._words.fits(self._words.text))

    def _read_earlier(self) -> None:
        self._open("\n\n".join(self._unread[-3:]))
        del self._unread[-3:]
        self.earlier_button.setVisible(bool(self._unread))

    def _open(self, text: str) -> None:
        box = QMessageBox(QMessageBox.Icon.NoIcon, "Chlorcast", text, QMessageBox.StandardButton.Close, self.window())
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()


class NoticeBar(QStatusBar):
    """The notice has all the width that a passing status message leaves."""

    def __init__(self) -> None:
        super().__init__(sizeGripEnabled=False)
        self.notice = WindowNotice()
        self.addPermanentWidget(self.notice, 1)
        self.setFixedHeight(_LINES * self.fontMetrics().lineSpacing() + 12)
        self.messageChanged.connect(self._share_width)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_width()
        super().resizeEvent(event)

    def _share_width(self) -> None:
        message = self.currentMessage()
        taken = self.fontMetrics().horizontalAdvance(message) + 24 if message else 0
        self.notice.setMaximumWidth(max(self.width() - taken, self.width() // 2))
