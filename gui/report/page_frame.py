"""What stands around the text: the letterhead, the lines to sign, and each page's head and foot."""

from PySide6.QtGui import QImage

from core.common.errors import InputError
from core.common.formatting import one_line
from core.export.report.document import SIGNATURES, Report
from gui.report.typesetting import BODY, SMALL, STRONG, Mark, PageBox, Picture, Piece, Style, Typesetter, Words
from gui.theme import LIGHT

TITLE = Style(21, True)
LABORATORY = Style(11.5, True, LIGHT.accent)
LOGO_WIDTH = 140
LOGO_HEIGHT = 46


def letterhead(setter: Typesetter, report: Report) -> Piece:
    settings = report.settings
    width = setter.width
    name = setter.block(settings.laboratory, LABORATORY, 0, 0, width - (LOGO_WIDTH + 10 if settings.logo else 0))
    title = setter.block(report.title, TITLE, 0, name.height, width)
    marks = [*name.marks, *title.marks]
    y = title.height
    if settings.logo:
        logo = QImage.fromData(settings.logo)
        if logo.isNull():
            raise InputError("The logo is not a PNG or JPEG picture that can be read.")
        scale = min(LOGO_WIDTH / logo.width(), LOGO_HEIGHT / logo.height())
        marks.append(Picture(width - scale * logo.width(), 0, scale, logo))
        y = max(y, scale * logo.height())
    marks.append(PageBox(0, y + 4, width, 1.2, LIGHT.accent))
    y += 11
    across = 3 if len(report.facts) in (3, 5, 6, 9) else 4
    for start in range(0, len(report.facts), across):
        top = y
        step = width / across
        for place, (label, value) in enumerate(report.facts[start : start + across]):
            words = setter.block(value, BODY, place * step, top + SMALL.leading, step - 10, most=7)
            marks += [Words(place * step, top, label, SMALL), *words.marks]
            y = max(y, words.height + 4)
    notice = setter.block(report.notice, STRONG._replace(size=9), 0, y + 3, width)
    return Piece(notice.height, [*marks, *notice.marks])


def sign_off(setter: Typesetter, report: Report) -> Piece:
    marks: list[Mark] = []
    width = setter.width / 2 - 12
    for place, (role, name) in enumerate(zip(SIGNATURES, (report.settings.author, ""), strict=True)):
        x = place * (setter.width - width)
        marks += [PageBox(x, 36, width, 0.5, LIGHT.ink), Words(x + width - 50, 39, "Date", SMALL)]
        marks += setter.block(
            f"{role} {name}" if name else f"{role} (name and signature)", SMALL, x, 39, width - 60, 2
        ).marks
    return Piece(39 + 2 * SMALL.leading, marks)


def running_head(setter: Typesetter, report: Report) -> Piece:
    words = " · ".join(
        filter(None, (report.settings.laboratory, report.title, report.settings.reference, report.settings.project))
    )
    return setter.block(one_line(words), SMALL, 0, 0, setter.width, most=1)


def foot(setter: Typesetter, report: Report, page: int, pages: int) -> Piece:
    number = f"Page {page} of {pages}"
    marks: list[Mark] = [
        PageBox(0, 0, setter.width, 0.4, LIGHT.border),
        Words(0, 4, f"Predictions, not test results · {report.trace}", SMALL),
        Words(setter.width - setter.measure(number, SMALL), 4, number, SMALL),
    ]
    if report.marks:
        marks.append(Words(0, 4 + SMALL.leading, " · ".join(report.marks), STRONG._replace(size=SMALL.size)))
    return Piece(2 * SMALL.leading + 4, marks)
