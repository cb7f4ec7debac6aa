"""A table as pieces of a page. A row is never split, and a table that is too wide is set in parts."""

from dataclasses import dataclass, replace
from itertools import pairwise

from core.common.formatting import one_line
from core.common.monitor import Monitor
from core.figures.figure import CellMark, Outcome, Table
from gui.report.typesetting import CAPTION, SMALL, Mark, PageBox, Piece, Style, Typesetter, Words
from gui.theme import LIGHT

CELL = Style(8.2)
CELL_STYLES: dict[Outcome | None, Style] = {
    None: CELL,
    "pass": CELL._replace(bold=True, colour="#146c43"),
    "doubt": CELL._replace(bold=True, colour="#8a5a00"),
    "fail": CELL._replace(bold=True, colour="#b3261e"),
}
HEAD = Style(8, bold=True)
PAD_X = 4.5
PAD_Y = 2.4
MOST_ROWS = 2000
MOST_LINES = 40
MOST_HEADER_LINES = 8
LONGEST_WORD = 76
"""In points. A longer word, or a run of Chinese, may be broken."""
ROWS_KEPT_WHOLE = 12
FOLDED_ROWS = range(6, 61)
GUTTER = 8
"""Between numbers, which are set to the right, and the words that follow them."""


@dataclass(frozen=True)
class _Column:
    """It can be read at `least` points wide, and needs no wrapping at `most`."""

    header: str
    texts: list[str]
    is_numeric: bool
    least: float
    most: float
    outcomes: list[Outcome | None]
    indent: float = 0


def table_pieces(setter: Typesetter, table: Table, label: str, monitor: Monitor) -> list[Piece]:
    columns = []
    for place in range(len(table.headers)):
        monitor.check()
        columns.append(_column(setter, table, place))
    columns = _set_apart(_folded(columns, setter.width))
    caption = table.caption
    if len(table.rows) > MOST_ROWS:
        caption = f"The first {MOST_ROWS:,} of {len(table.rows):,} rows: the workbook holds them all. {caption}"
    parts = _parts(columns, setter.width)
    pieces = []
    for place, part in enumerate(parts, 1):
        if len(parts) > 1:
            name = f"{label}, part {place} of {len(parts)}"
        else:
            name = label
        pieces += setter.paragraph(f"{name}. {table.title}", CAPTION, 12, keep=True)
        pieces += setter.paragraph(caption if place == 1 else "", SMALL, 1, keep=True)
        pieces += _rows(setter, part, f"{name}, continued", monitor)
    return pieces


def _column(setter: Typesetter, table: Table, place: int) -> _Column:
    header = one_line(table.headers[place])
    cells = [row[place] for row in table.rows[:MOST_ROWS]]
    texts = [table.text(cell) for cell in cells]
    words = [text for cell, text in zip(cells, texts, strict=True) if isinstance(cell, str) and text]
    lengths = sorted(setter.measure(text, CELL) for text in texts if text) or [0]
    # One long name in a hundred is wrapped, and does not widen its column.
    usual = lengths[len(lengths) * 19 // 20]
    widest = min(lengths[-1], max(usual, LONGEST_WORD, lengths[-1] / MOST_LINES * 2))
    is_numeric = 2 * len(words) < sum(cell is not None and cell != "" for cell in cells) or not any(cells)
    whole = setter.measure(header, HEAD)
    word = max((setter.measure(word, HEAD) for word in header.split()), default=0)
    for_header = max(min(word, LONGEST_WORD), min(whole / 4.6, 1.5 * LONGEST_WORD))
    for_cells = min(widest, max(LONGEST_WORD, min(widest / 3, 2 * LONGEST_WORD)))
    outcomes = [cell.outcome if isinstance(cell, CellMark) else None for cell in cells]
    # A mark is set in bold, which is wider.
    padding = 2 * PAD_X + (0.12 * widest if any(outcomes) else 0)
    return _Column(
        header, texts, is_numeric, max(for_header, for_cells) + padding, max(widest, whole) + padding, outcomes
    )


def _folded(columns: list[_Column], width: float) -> list[_Column]:
    """A list of names and values is set in two halves, side by side."""
    rows = len(columns[0].texts)
    if (
        len(columns) != 2
        or any(columns[1].outcomes)
        or rows not in FOLDED_ROWS
        or sum(column.most for column in columns) > 0.6 * width
    ):
        return columns
    half = (rows + 1) // 2
    left = [replace(column, texts=column.texts[:half], outcomes=[None] * half) for column in columns]
    return left + [
        replace(column, texts=[*column.texts, ""][half : 2 * half], outcomes=[None] * half) for column in columns
    ]


def _set_apart(columns: list[_Column]) -> list[_Column]:
    return columns[:1] + [
        replace(column, least=column.least + GUTTER, most=column.most + GUTTER, indent=GUTTER)
        if before.is_numeric and not column.is_numeric
        else column
        for before, column in pairwise(columns)
    ]


def _parts(columns: list[_Column], width: float) -> list[list[_Column]]:
    """As few parts as will fit, of about the same width, each beginning with the first column."""
    first, *others = columns

    def deal(room: float) -> list[list[_Column]]:
        parts = [[first]]
        for column in others:
            if len(parts[-1]) > 1 and sum(each.least for each in parts[-1]) + column.least > room:
                parts.append([first])
            parts[-1].append(column)
        return parts

    fewest = len(deal(width))
    return next(parts for share in range(10, 21) if len(parts := deal(width * share / 20)) == fewest)


def _widths(columns: list[_Column], width: float) -> list[float]:
    """Spare room goes first to the columns that would wrap, and then to all alike."""
    spare = width - sum(column.least for column in columns)
    wants = [max(column.most - column.least, 0) * (0.3 if column.is_numeric else 1) for column in columns]
    share = min(spare / (sum(wants) or 1), 1)
    rest = (spare - share * sum(wants)) / len(columns)
    return [column.least + share * want + rest for column, want in zip(columns, wants, strict=True)]


def _rows(setter: Typesetter, columns: list[_Column], continued: str, monitor: Monitor) -> list[Piece]:
    widths = _widths(columns, setter.width)
    rooms = [width - 2 * PAD_X - column.indent for column, width in zip(columns, widths, strict=True)]

    def strip(texts: list[str], styles: list[Style], top: float = 0) -> Piece:
        is_header = styles[0] is HEAD
        most = MOST_HEADER_LINES if is_header else MOST_LINES
        cells = [setter.wrap(text, style, room, most) for text, style, room in zip(texts, styles, rooms, strict=True)]
        tallest = max(*map(len, cells), 1)
        height = tallest * styles[0].leading + 2 * PAD_Y
        x = 0.0
        marks: list[Mark] = [PageBox(0, top, setter.width, height, LIGHT.tint)] if is_header else []
        for column, lines, style, width in zip(columns, cells, styles, widths, strict=True):
            for place, line in enumerate(lines, tallest - len(lines) if is_header else 0):
                left = x + (width - PAD_X - setter.measure(line, style) if column.is_numeric else PAD_X + column.indent)
                marks.append(Words(left, top + PAD_Y + place * style.leading, line, style))
            x += width
        marks.append(PageBox(0, top + height - 0.4, setter.width, 0.4, LIGHT.muted if is_header else LIGHT.border))
        return Piece(top + height, marks)

    headers = [column.header for column in columns]
    pieces = [strip(headers, [HEAD] * len(headers), 3)]
    repeated = strip(headers, [HEAD] * len(headers), SMALL.leading + 3)
    repeated.marks.append(Words(0, 0, continued, SMALL))
    for row in range(len(columns[0].texts)):
        monitor.check()
        styles = [CELL_STYLES[column.outcomes[row]] for column in columns]
        pieces.append(strip([column.texts[row] for column in columns], styles))
        pieces[-1].header = repeated
    is_short = len(pieces) <= ROWS_KEPT_WHOLE and sum(piece.height for piece in pieces) < 200
    for piece in pieces[:-1] if is_short else pieces[: min(2, len(pieces) - 1)] + pieces[-2:-1]:
        piece.keep = True
    return pieces
