"""Plain descriptions of charts and tables. The window, the PDF and the workbook all draw from these.

All text is plain text, never markup.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Self

from core.common.formatting import UNKNOWN, given, number
from core.common.records import Floats, Ints

Colour = int | Literal["ink", "muted", "good", "bad"]
"""A place in the colour-blind-safe palette, or a colour that the theme picks."""


@dataclass(frozen=True)
class Axis:
    """`ticks` names the positions 0, 1, 2, ... of an axis of categories."""

    label: str = ""
    log: bool = False
    limits: tuple[float, float] | None = None
    ticks: Sequence[str] = ()
    inverted: bool = False


@dataclass(frozen=True, eq=False)
class Points:
    """Hovering a point shows its entry of `tips`; clicking it reports its entry of `keys`, such as a Dataset row."""

    x: Floats
    y: Floats
    name: str = ""
    colour: Colour = 0
    tips: Sequence[str] = ()
    keys: Ints | None = None
    hollow: bool = False
    size: float = 7


@dataclass(frozen=True, eq=False)
class Line:
    """NaN breaks the line."""

    x: Floats
    y: Floats
    name: str = ""
    colour: Colour = 0
    dashed: bool = False
    width: float = 2


@dataclass(frozen=True, eq=False)
class Band:
    x: Floats
    lower: Floats
    upper: Floats
    name: str = ""
    colour: Colour = 0


@dataclass(frozen=True, eq=False)
class Bars:
    """Each bar is centred on its `position` and runs from `start` to `end`."""

    position: Floats
    end: Floats
    start: Floats | float = 0.0
    thickness: float = 0.7
    horizontal: bool = False
    name: str = ""
    colour: Colour = 0
    faint: bool = False


@dataclass(frozen=True, eq=False)
class Heatmap:
    """`values[row, column]`, from -1 to 1, drawn at x = column and y = row."""

    values: Floats


@dataclass(frozen=True)
class Text:
    """`anchor` is the point of the text that sits on (x, y): (0, 0) is its top left and (1, 1) its bottom right.

    A text at exactly the place of one of the chart's `Points` is that point's label. It is drawn on whichever side has
    room, or else left out; those that come first have first choice.
    """

    x: float
    y: float
    text: str
    colour: Colour = "ink"
    anchor: tuple[float, float] = (0.5, 0.5)


Mark = Points | Line | Band | Bars | Heatmap | Text


@dataclass(frozen=True, eq=False)
class Chart:
    """Marks that have a name are listed in the legend. `square` keeps one scale on both axes; `bare` hides them."""

    title: str
    x: Axis
    y: Axis
    marks: Sequence[Mark]
    caption: str = ""
    square: bool = False
    bare: bool = False


Cell = str | float | int | None


class Given(float):
    """A typed or measured number in a table of computed ones. It is shown in full."""


Outcome = Literal["pass", "doubt", "fail"]
SIGNS: dict[Outcome, str] = {"pass": "✓", "doubt": "?", "fail": "✗"}


class CellMark(str):
    """A cell that passes, is in doubt or fails. Every writer takes it as the text that it is.

    The window colours it, sets a doubt or a failure in bold, and puts its sign first if the text has none.
    """

    outcome: Outcome

    def __new__(cls, text: str, outcome: Outcome) -> Self:
        mark = super().__new__(cls, text)
        mark.outcome = outcome
        return mark

    def __reduce__(self) -> tuple[type[Self], tuple[str, Outcome]]:
        return type(self), (str(self), self.outcome)


def outcome_of(cell: Cell) -> Outcome | None:
    """That of a `CellMark`, or of text that begins with a sign. A "?" counts only before a space."""
    if isinstance(cell, CellMark):
        return cell.outcome
    if not isinstance(cell, str):
        return None
    if cell.startswith(SIGNS["fail"]):
        return "fail"
    if cell.startswith(SIGNS["pass"]):
        return "pass"
    if cell.startswith(f"{SIGNS['doubt']} "):
        return "doubt"
    return None


@dataclass(frozen=True, eq=False)
class Table:
    """Numbers stay numbers, so that a workbook gets them whole; whoever draws the table rounds them.

    None and NaN are unknown. Clicking a row reports its entry of `keys`. `exact` numbers were typed or measured, and
    are shown in full.
    """

    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    caption: str = ""
    keys: Sequence[int] = ()
    exact: bool = False

    def text(self, cell: Cell) -> str:
        if isinstance(cell, float):
            if self.exact or isinstance(cell, Given):
                return given(cell)
            return number(cell)
        return UNKNOWN if cell is None else str(cell)


Figure = Chart | Table


@dataclass(frozen=True, eq=False)
class LazyFigure:
    """A figure that is made only on request. `make` takes an index into `variants`, or 0 if there are none."""

    title: str
    make: Callable[[int], Figure]
    variants: Sequence[str] = ()

    @classmethod
    def of_each(cls, title: str, figures: Mapping[str, Figure | None]) -> "LazyFigure":
        """With a variant for each of those figures that exists."""
        made = {variant: figure for variant, figure in figures.items() if figure}
        return cls(title, list(made.values()).__getitem__, list(made))
