"""What a ticket's page says, as plain text."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from core import __version__
from core.common.formatting import given, one_line
from core.design.ticket_batch import Ticket, Weighing
from core.design.ticket_recipe import Kind, Line
from core.design.ticket_tables import line_name, summary
from core.design.ticket_units import FLUID_OUNCE, UNITS, TicketUnits
from core.design.ticket_wording import cautions, not_weighed, notes
from core.figures.display_units import UnitSystem

TICKET_KINDS = {".pdf": "PDF, to print", ".xlsx": "Excel workbook"}
TITLE = "Batch ticket"
FOOT = f"Method: ACI 211.1 · Chlorcast {__version__}"
SPECIMEN_HEADERS = ("Specimen", "Test", "Age (days)")
SPECIMEN_ROWS = 6
LARGE_BATCH = 200.0
"""The litres from which masses are given to one decimal."""
Paper = Literal["A4", "Letter"]


class Grid(NamedTuple):
    """`main` is the column that the technician works from. The last is left blank, for what really went in."""

    headers: list[str]
    rows: list[list[str]]
    main: int


@dataclass(frozen=True)
class TicketPage:
    ticket: Ticket
    system: UnitSystem
    laboratory: str = ""
    paper: Paper = "A4"

    @property
    def units(self) -> TicketUnits:
        return UNITS[self.system]

    @property
    def name(self) -> str:
        return one_line(self.ticket.recipe.name)

    @property
    def facts(self) -> list[tuple[str, str]]:
        return summary(self.ticket, self.units)

    @property
    def warnings(self) -> list[str]:
        return not_weighed(self.ticket.recipe, self.units) + cautions(self.ticket)

    @property
    def notes(self) -> list[str]:
        return notes(self.ticket, self.units)

    @property
    def blanks(self) -> list[str]:
        units = self.units
        fresh = [f"Slump ({units.slump})", "Air (%)", f"Density ({units.density.name})"]
        return [*fresh, f"Temperature ({units.temperature})", "Date and time", "Cast by"]

    @property
    def decimals(self) -> int:
        return 3 if self.ticket.volume < LARGE_BATCH else 1

    @property
    def grids(self) -> list[Grid]:
        """What is weighed; then the admixtures, if there are any."""
        return [grid for grid in (self._weighed(), self._measured()) if grid.rows]

    def _weighed(self) -> Grid:
        units = self.units
        mass = units.mass.name
        headers = ["Ingredient", f"Design\n({units.content.name})", "Specific\ngravity", "Absorption\n(%)"]
        headers += ["Moisture\n(%)", f"Free water\n({mass})", f"Weigh\n({mass})", f"Weighed\n({mass})"]
        rows = []
        for each in self.ticket.weighings:
            line = each.line
            if line.kind is Kind.ADMIXTURE:
                continue
            row = [line_name(self.ticket, line), f"{units.content.of(line.mass):.1f}", _gravity(line)]
            row += [_percent(each.absorption), _percent(each.moisture), self._free_water(each)]
            rows.append([*row, self._mass(each.mass), ""])
        total = "Total, with admixtures" if self.ticket.of_kind(Kind.ADMIXTURE) else "Total"
        rows.append([total, "", "", "", "", "", self._mass(self.ticket.mass), ""])
        return Grid(headers, rows, main=6)

    def _measured(self) -> Grid:
        units = self.units
        mass = units.mass.name
        headers = ["Admixture", f"Dose\n({units.dose.name})", "Specific\ngravity", "Water\n(%)"]
        headers += [f"Free water\n({mass})", f"Mass\n({mass})", "Measure\n(mL)"]
        if units.has_ounces:
            headers.append("Measure\n(fl oz)")
        rows = []
        for each in self.ticket.of_kind(Kind.ADMIXTURE):
            line = each.line
            row = [line.label, f"{units.dose.of(self.ticket.dose(line)):.{2 if units.has_ounces else 0}f}"]
            row += [_gravity(line), _percent(each.water_content), self._free_water(each)]
            row += [self._mass(each.mass, 1), f"{each.millilitres:.{2 if each.millilitres < 10 else 1}f}"]
            if units.has_ounces:
                row.append(f"{each.millilitres / FLUID_OUNCE:.2f}")
            rows.append([*row, ""])
        return Grid([*headers, "Added\n(mL)"], rows, main=6)

    def _mass(self, kilograms: float, more_decimals: int = 0) -> str:
        return f"{self.units.mass.of(kilograms):.{self.decimals + more_decimals}f}"

    def _free_water(self, weighing: Weighing) -> str:
        if weighing.moisture is None and weighing.water_content is None:
            return ""
        return self._mass(weighing.free_water).replace("-", "−")


def is_gravity_assumed(line: Line) -> bool:
    return not line.is_gravity_given and line.kind is not Kind.WATER


def _gravity(line: Line) -> str:
    gravity = f"{line.specific_gravity:.3f}".removesuffix("0")
    return f"*{gravity}" if is_gravity_assumed(line) else gravity


def _percent(value: float | None) -> str:
    return "" if value is None else given(value)
