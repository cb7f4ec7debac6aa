"""A report as plain data. All its text is plain text, never markup."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from core.export.report.settings import ReportSettings
from core.figures.figure import Chart, Table
from core.prediction.sheets import PredictedSheet

SIGNATURES = ("Prepared by", "Checked by")
INTERNAL_REASON = "It holds the laboratory's own data, which may include other clients' mixes, results and costs."


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class SmallPrint:
    text: str


@dataclass(frozen=True)
class Callout:
    """Words in a box. `lead` comes first, in bold; that of an answer is large."""

    kind: Literal["answer", "warning"]
    lead: str
    text: str = ""


@dataclass(frozen=True, eq=False)
class Pair:
    """One or two small charts, side by side."""

    charts: Sequence[Chart]


Block = str | Heading | SmallPrint | Callout | Table | Chart | Pair
"""A string is a paragraph."""


@dataclass(frozen=True, eq=False)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True, eq=False)
class Report:
    """`facts` and `notice` stand under the title, and `trace` at the foot of every page.

    An internal report says so on page one. `marks` repeat that, and that the model is out of date, on every page.
    `issued` are the predictions that a client report gives out.
    """

    settings: ReportSettings
    title: str
    facts: Sequence[tuple[str, str]]
    notice: str
    trace: str
    sections: Sequence[Section]
    is_internal: bool
    marks: Sequence[str]
    issued: Sequence[PredictedSheet] = ()

    @property
    def blocks(self) -> Iterator[Block]:
        return (block for section in self.sections for block in section.blocks)
