"""A ticket as one sheet of formulas, into which the day's volume and moisture are typed."""

from typing import Any

from core.design.ticket import MOST_MOISTURE
from core.design.ticket_batch import YIELD_TOLERANCE, Weighing, basis_of, mixing_water
from core.design.ticket_recipe import Kind
from core.design.ticket_tables import line_name
from core.design.ticket_units import FLUID_OUNCE
from core.design.ticket_wording import not_weighed
from core.export.spreadsheet import HEADER, MUTED, TITLE, WARNING_TINT, Book, height_of
from core.export.ticket import page as words
from core.export.ticket.page import TicketPage, is_gravity_assumed

NAME, DESIGN, GRAVITY, ABSORPTION, MOISTURE, WATER, VOLUME, WEIGH, MILLILITRES, OUNCES, DOSE, ACTUAL = "ABCDEFGHIJKL"
NAME_WIDTH = 30
WIDTH = 11
FULL_WIDTH = NAME_WIDTH + 10 * WIDTH
TRIAL_VOLUME = "$B$5"
AIR = "$B$6"
BINDER = "$G$5"
RELATIVE_YIELD = "$G$7"
CHECK_ROW = 9
FIRST_ROW = 11
BOX = {"border": 1, "border_color": "#c3ccd6"}
TYPED = BOX | {"bg_color": "#fffbe0", "locked": False}
BLANK = BOX | {"locked": False}

NEEDS_ABSORPTION = "Type the absorption of each aggregate: its mass cannot be corrected without it."
TOO_WET = "The aggregates and admixtures hold more free water than the whole mix has."
NO_MOISTURE = "An aggregate with no moisture is not corrected: its mass holds only at SSD."
OFF_YIELD = "The yield is not the trial volume: check the specific gravities, the air and the ingredients."


def ticket_workbook(page: TicketPage) -> bytes:
    return _Sheet(page).write()


class _Sheet:
    """Every formula is stored with its value, for viewers that do not calculate."""

    def __init__(self, page: TicketPage) -> None:
        self.page = page
        self.ticket = page.ticket
        self.units = page.units
        self.book = Book(f"{words.TITLE}: {page.name}", page.paper)
        self.sheet = self.book.sheet(words.TITLE)
        self.rows = {each.line: row for row, each in enumerate(page.ticket.weighings, FIRST_ROW)}
        self.total_row = FIRST_ROW + len(self.rows)
        self.mass_format = "0." + "0" * page.decimals
        # The volume that a unit of mass takes up at a specific gravity of 1.
        self.water_volume = self.units.mass.size / self.units.volume.size

    def write(self) -> bytes:
        sheet = self.sheet
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 1)
        sheet.set_column("A:A", NAME_WIDTH)
        sheet.set_column("B:L", WIDTH)
        if not self.units.has_ounces:
            sheet.set_column(f"{OUNCES}:{OUNCES}", WIDTH, None, {"hidden": True})
        self._heading()
        self._headers()
        for each in self.ticket.weighings:
            self._line(each)
        self._totals()
        self._check()
        row = self.total_row + 2
        for text in not_weighed(self.ticket.recipe, self.units):
            self._paragraph(row, text, bold=True, bg_color=WARNING_TINT)
            row += 1
        row = self._blanks(row + 1)
        for text in (*self.page.notes, words.FOOT):
            row += 1
            self._paragraph(row, text, font_color=MUTED)
        # With no password: it only keeps a number from being typed over a formula.
        sheet.protect("", {"format_columns": True, "format_rows": True})
        sheet.set_selection("B5")
        return self.book.finish()

    def _put(self, column: str, row: int, cell: float | str | None, **style: Any) -> None:
        self.book.put(self.sheet, row - 1, ord(column) - ord("A"), cell, **style)

    def _formula(self, column: str, row: int, formula: str, value: float | str, **style: Any) -> None:
        self.sheet.write_formula(f"{column}{row}", f"={formula}", self.book.style(**style), value)

    def _typed(self, column: str, row: int, value: float | None, number_format: str, low: float, high: float) -> None:
        self._put(column, row, value, num_format=number_format, **TYPED)
        span = f"{low:.0%} to {high:.0%}" if "%" in number_format else f"{low:g} to {high:g}"
        rule = {"validate": "decimal", "criteria": "between", "minimum": low, "maximum": high}
        self.sheet.data_validation(f"{column}{row}", rule | {"error_message": f"Type a number from {span}."})

    def _percent(self, column: str, row: int, percent: float | None, most: float) -> None:
        """As a true percentage, so that 5 and 5% are typed to the same effect."""
        self._typed(column, row, None if percent is None else percent / 100, "0.00%", 0, most / 100)

    def _paragraph(self, row: int, text: str, **style: Any) -> None:
        self.sheet.merge_range(f"A{row}:{ACTUAL}{row}", "", self.book.style(**style))
        self._put(NAME, row, text, text_wrap=True, **style)
        self.sheet.set_row(row - 1, height_of(text, FULL_WIDTH) + 3)

    def _heading(self) -> None:
        units = self.units
        self._put(NAME, 1, words.TITLE, **TITLE)
        self.sheet.set_row(0, 24)
        self._paragraph(2, " · ".join(filter(None, (self.page.name, self.page.laboratory))), bold=True)
        self._paragraph(3, "Type the day's figures in the yellow cells. The rest follows.", font_color=MUTED)
        volume = units.volume.of(self.ticket.volume)
        self._put(NAME, 5, f"Trial volume ({units.volume.name})", bold=True)
        self._typed("B", 5, volume, "General", 0.001, 20_000)
        self._put(NAME, 6, "Air, assumed" if self.ticket.recipe.is_air_assumed else "Air, expected")
        self._percent("B", 6, self.ticket.recipe.air, 30)
        self._put(NAME, 7, f"Trial volume ({units.whole})")
        whole = units.volumes_in_whole
        self._formula("B", 7, f"{TRIAL_VOLUME}/{whole}", volume / whole, num_format="0.0000")

    def _headers(self) -> None:
        units = self.units
        mass = units.mass.name
        headers = ["Ingredient", f"Design ({units.content.name})", "Specific gravity", "Absorption"]
        headers += ["Moisture, or water in admixture", f"Free water ({mass})", f"Volume ({units.volume.name})"]
        headers += [f"Weigh ({mass})", "Measure (mL)", "Measure (fl oz)", f"Dose ({units.dose.name})", "Put in"]
        for column, header in enumerate(headers):
            self.book.put(self.sheet, FIRST_ROW - 2, column, header, **HEADER, align="right" if column else "left")
        self.sheet.set_row(FIRST_ROW - 2, 42)

    def _line(self, weighing: Weighing) -> None:
        line = weighing.line
        row = self.rows[line]
        name = line_name(self.ticket, line)
        for column in range(ord(NAME), ord(ACTUAL)):
            self._put(chr(column), row, None, **BOX)
        self._put(NAME, row, name, text_wrap=True, **BOX)
        self._put(ACTUAL, row, None, **BLANK)
        self.sheet.set_row(row - 1, height_of(name, NAME_WIDTH - 2) + 5)
        design = self.units.content.of(line.mass)
        design_format = "0.000" if line.kind is Kind.ADMIXTURE else "0.0"
        if line.is_by_volume:
            formula = f"{design / line.specific_gravity!r}*{GRAVITY}{row}"
            self._formula(DESIGN, row, formula, design, num_format=design_format, **BOX)
        else:
            self._put(DESIGN, row, design, num_format=design_format, **BOX)
        self._typed(GRAVITY, row, line.specific_gravity, "0.00#", 0.01, 10)
        if is_gravity_assumed(line):
            # The mark goes once another figure is typed.
            look = self.book.workbook.add_format({"num_format": '"*"0.00#'})
            rule = {"type": "cell", "criteria": "==", "value": line.specific_gravity, "format": look}
            self.sheet.conditional_format(f"{GRAVITY}{row}", rule)

        mass = f"{DESIGN}{row}*{TRIAL_VOLUME}/{self.units.volumes_in_whole}"
        in_concrete = f"{WEIGH}{row}"
        if line.kind is Kind.AGGREGATE:
            mass = self._aggregate(weighing, row, mass)
            in_concrete = f"({WEIGH}{row}-{WATER}{row})"
        elif line.kind is Kind.ADMIXTURE:
            self._admixture(weighing, row)
        elif line == mixing_water(self.ticket.recipe):
            mass = f"{mass}-{WATER}{self.total_row}"
            in_concrete = f"({WEIGH}{row}+{self._sum(WATER, Kind.AGGREGATE)})"
        mass_format = self.mass_format + ("0" if line.kind is Kind.ADMIXTURE else "")
        self._formula(WEIGH, row, mass, self.units.mass.of(weighing.mass), num_format=mass_format, bold=True, **BOX)
        volume = f"{in_concrete}/{GRAVITY}{row}*{self.water_volume!r}"
        self._formula(VOLUME, row, volume, self.units.volume.of(weighing.litres), num_format="0.000", **BOX)

    def _aggregate(self, weighing: Weighing, row: int, design_mass: str) -> str:
        """Returns the formula of the mass to weigh. A moisture with no absorption gives no number at all."""
        self._percent(ABSORPTION, row, weighing.absorption, MOST_MOISTURE)
        self._percent(MOISTURE, row, weighing.moisture, MOST_MOISTURE)
        A = f"{ABSORPTION}{row}"
        MC = f"{MOISTURE}{row}"
        if basis_of(weighing.line, self.ticket.basis) == "ssd":
            dry = f"{design_mass}/(1+{A})"
            free = f"IF(ISBLANK({MC}),0,IF(ISBLANK({A}),NA(),{dry}*({MC}-{A})))"
        else:
            dry = design_mass
            free = f"IF(ISBLANK({A}),NA(),IF(ISBLANK({MC}),0,{dry}*({MC}-{A})))"
        self._free_water(weighing, row, free)
        return f"{dry}*(1+{A})+{WATER}{row}"

    def _admixture(self, weighing: Weighing, row: int) -> None:
        units = self.units
        self._percent(MOISTURE, row, weighing.water_content, 100)
        self._free_water(weighing, row, f"{WEIGH}{row}*{MOISTURE}{row}")
        millilitres = f"{WEIGH}{row}*{1000 * units.mass.size:.10g}/{GRAVITY}{row}"
        self._formula(MILLILITRES, row, millilitres, weighing.millilitres, num_format="0.0#", bold=True, **BOX)
        ounces = weighing.millilitres / FLUID_OUNCE
        self._formula(OUNCES, row, f"{MILLILITRES}{row}/{FLUID_OUNCE}", ounces, num_format="0.00", **BOX)
        dose = f"{DESIGN}{row}/{GRAVITY}{row}/{BINDER}/{units.dose.size!r}"
        self._formula(DOSE, row, dose, units.dose.of(self.ticket.dose(weighing.line)), num_format="0.0#", **BOX)

    def _free_water(self, weighing: Weighing, row: int, formula: str) -> None:
        self._formula(WATER, row, formula, self.units.mass.of(weighing.free_water), num_format=self.mass_format, **BOX)

    def _cells(self, column: str, kind: Kind) -> str:
        """The lines of one kind lie together. It is "" if there are none."""
        rows = [row for line, row in self.rows.items() if line.kind is kind]
        return f"{column}{rows[0]}:{column}{rows[-1]}" if rows else ""

    def _sum(self, column: str, kind: Kind) -> str:
        return f"SUM({self._cells(column, kind) or 0})"

    def _totals(self) -> None:
        ticket = self.ticket
        units = self.units
        row = self.total_row
        self._put(NAME, row, "Total", bold=True)
        totals = {
            WATER: units.mass.of(sum(each.free_water for each in ticket.weighings)),
            VOLUME: units.volume.of(sum(each.litres for each in ticket.weighings)),
            WEIGH: units.mass.of(ticket.mass),
        }
        for column, value in totals.items():
            formula = f"SUM({column}{FIRST_ROW}:{column}{row - 1})"
            self._formula(column, row, formula, value, num_format=self.mass_format, bold=True)

        binder = self._sum(DESIGN, Kind.BINDER)
        if ticket.recipe.unnamed_binder:
            binder += f"+{units.content.of(ticket.recipe.unnamed_binder)!r}"
        self._put("E", 5, f"Binder ({units.content.name})")
        self._formula("G", 5, binder, units.content.of(ticket.recipe.binder), num_format="0.0")
        self._put("E", 6, f"Yield ({units.volume.name})")
        self._formula("G", 6, f"{VOLUME}{row}/(1-{AIR})", units.volume.of(ticket.yield_litres), num_format="0.000")
        self._put("E", 7, "Yield over trial volume")
        self._formula("G", 7, f"G6/{TRIAL_VOLUME}", ticket.relative_yield, num_format="0.0%")
        self._put("I", 5, "Water/binder")
        self._formula("L", 5, f"{self._sum(DESIGN, Kind.WATER)}/{BINDER}", ticket.water_binder, num_format="0.000")
        self._put("I", 6, f"Density ({units.density.name})")
        density = f"{WEIGH}{row}/G6*{round(1000 * self.water_volume / units.density.size)}"
        self._formula("L", 6, density, units.density.of(ticket.density), num_format="0.0")

    def _check(self) -> None:
        """One line that says what is amiss with the figures as they now stand."""
        ticket = self.ticket
        formula = f'IF(ABS({RELATIVE_YIELD}-1)>{YIELD_TOLERANCE},"{OFF_YIELD}","")'
        value = OFF_YIELD if abs(ticket.relative_yield - 1) > YIELD_TOLERANCE else ""
        if moistures := self._cells(MOISTURE, Kind.AGGREGATE):
            formula = f'IF(COUNTBLANK({moistures})>0,"{NO_MOISTURE} ","")&{formula}'
        if any(each.moisture is None for each in ticket.of_kind(Kind.AGGREGATE)):
            value = f"{NO_MOISTURE} {value}"
        formula = f'IF(MIN({self._cells(WEIGH, Kind.WATER)})<0,"{TOO_WET}",{formula})'
        formula = f'IF(ISNA({WATER}{self.total_row}),"{NEEDS_ABSORPTION}",{formula})'
        style = {"bold": True, "font_color": "#9a3412", "text_wrap": True}
        self._paragraph(CHECK_ROW, "", bold=True)
        self._formula(NAME, CHECK_ROW, formula, value, **style)
        self.sheet.set_row(CHECK_ROW - 1, 28)

    def _blanks(self, top: int) -> int:
        """The fresh concrete's on the left, and the specimens' on the right. Returns the row below them."""
        spans = (("E", "G"), ("H", "K"), ("L", "L"))
        self._span(top, "A", "C", "Fresh concrete", HEADER)
        for header, (first, last) in zip(words.SPECIMEN_HEADERS, spans, strict=True):
            self._span(top, first, last, header, HEADER)
        for row, label in enumerate(self.page.blanks, top + 1):
            self._put(NAME, row, label, **BOX)
            self._span(row, "B", "C", "", BLANK)
        bottom = top + 1 + words.SPECIMEN_ROWS + 2
        for row in range(top + 1, bottom):
            self.sheet.set_row(row - 1, 21)
            for first, last in spans:
                self._span(row, first, last, "", BLANK)
        return bottom

    def _span(self, row: int, first: str, last: str, text: str, style: dict[str, Any]) -> None:
        if first != last:
            self.sheet.merge_range(f"{first}{row}:{last}{row}", "", self.book.style(**style))
        self._put(first, row, text, **style)
