"""Places the labels of points so that none covers another, or a labelled point."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, QSizeF

# Which way a label lies from its point, in the order of preference. Down is positive.
_DIRECTIONS = ((1, -1), (1, 1), (-1, -1), (-1, 1), (1, 0), (-1, 0), (0, -1), (0, 1))
_POINT_RADIUS = 6.0
_CORNER_GAP = 5.0
_SIDE_GAP = 9.0


def place_labels(
    points: Sequence[QPointF], sizes: Sequence[QSizeF], frame: QRectF, others: Sequence[QPointF] = ()
) -> list[QRectF | None]:
    """A box in the frame for each label, in pixels; None where there is no room. The first have first choice.

    `others` are more points, of which a label covers as few as it can.
    """
    dots = [_dot(point) for point in points]
    other_dots = [_dot(point) for point in others if point not in points]
    taken: list[QRectF] = []
    found = []
    for place, (point, size) in enumerate(zip(points, sizes, strict=True)):
        obstacles = [*taken, *(dot for dot in dots if dot != dots[place])]
        boxes = (_beside(point, size, *direction) for direction in _DIRECTIONS)
        free = (box for box in boxes if frame.contains(box) and not any(map(box.intersects, obstacles)))
        chosen = min(free, key=lambda box: sum(map(box.intersects, other_dots)), default=None)
        found.append(chosen)
        if chosen is not None:
            taken.append(chosen)
    return found


def _dot(point: QPointF) -> QRectF:
    reach = QPointF(_POINT_RADIUS, _POINT_RADIUS)
    return QRectF(point - reach, point + reach)


def _beside(point: QPointF, size: QSizeF, across: int, down: int) -> QRectF:
    gap = _CORNER_GAP if across and down else _SIDE_GAP
    box = QRectF(QPointF(), size)
    box.moveCenter(point + QPointF(across * (gap + size.width() / 2), down * (gap + size.height() / 2)))
    return box
