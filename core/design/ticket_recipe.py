"""What a cubic metre of one mix holds, ingredient by ingredient, and what of it cannot be weighed."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto

import numpy as np

from core.common.errors import InputError
from core.common.formatting import one_line
from core.concrete.columns import ColumnSpec
from core.concrete.composition import TOTAL_TOLERANCE, Assumption, Composition, Ingredient, stated
from core.concrete.materials import usual_figures
from core.concrete.meanings import meanings
from core.concrete.units import AMOUNT_KINDS, kind_of
from core.design.batching import CLEARLY_SHORT, CUBIC_METRE, STAND_IN_BINDER, USUAL_AIR
from core.design.ticket import TicketInputs, TicketMaterial, TicketSettings
from core.design.ticket_mix import TicketMix
from core.figures.axes import short_name
from core.figures.labels import ingredient_label
from core.importing.headers import read_header

SAND = "fine_aggregate"
STONE = "coarse_aggregate"
LONGEST_NAME = 120


class Kind(Enum):
    """In the order of a ticket's lines."""

    BINDER = auto()
    AGGREGATE = auto()
    OTHER = auto()
    WATER = auto()
    ADMIXTURE = auto()


@dataclass(frozen=True)
class Line:
    """One ingredient. `mass` is in kg/m³, as the mix gives it.

    Attributes
    ----------
    is_gravity_given
        The user gave the specific gravity.
    is_by_volume
        The mix gives its volume, so that its mass depends on the specific gravity.
    fills
        The mix does not give it, and it is what fills the volume.
    """

    key: str
    label: str
    meaning: str | None
    kind: Kind
    mass: float
    specific_gravity: float
    is_gravity_given: bool = False
    is_by_volume: bool = False
    fills: bool = False


@dataclass(frozen=True)
class Figures:
    """What is known apart from the ticket, as on the Design tab. Specific gravities are by an ingredient's key."""

    given_gravities: Mapping[str, float] = field(default_factory=dict)
    usual_gravities: Mapping[str, float] = field(default_factory=dict)
    air: float = float(np.mean(USUAL_AIR))


@dataclass(frozen=True)
class Recipe:
    """
    Attributes
    ----------
    air
        In percent.
    asked
        The fields of `TicketInputs` that this mix needs.
    unweighed
        The columns that hold an amount from which no mass follows, each with its value.
    missing
        The headers of the ingredients whose amount is not known.
    unnamed_binder
        The kg/m³ by which the stated binder exceeds the sum of its parts.
    described
        The columns of names, such as the type of cement, each with its value.
    repeats
        By the header of an admixture that is not counted, that of the column taken to give the same one.
    """

    name: str
    lines: tuple[Line, ...]
    air: float
    is_air_assumed: bool = False
    asked: tuple[str, ...] = ()
    unweighed: tuple[tuple[ColumnSpec, float], ...] = ()
    missing: tuple[str, ...] = ()
    unnamed_binder: float = 0.0
    described: tuple[tuple[ColumnSpec, str], ...] = ()
    repeats: Mapping[str, str] = field(default_factory=dict)
    borrowed: tuple[str, ...] = ()
    assumptions: frozenset[Assumption] = frozenset()

    def mass_of(self, kind: Kind) -> float:
        return sum(line.mass for line in self.lines if line.kind is kind)

    @property
    def binder(self) -> float:
        return self.mass_of(Kind.BINDER) + self.unnamed_binder


class Resolver:
    """Works out one mix's recipe. `asked` are the fields of `TicketInputs` without which it has none."""

    def __init__(self, mix: TicketMix, figures: Figures) -> None:
        self.mix = mix
        self._figures = figures
        # A gap is left out as a column, so that the other columns give what they can.
        given = [place for place, value in enumerate(mix.values) if isinstance(value, int | float)]
        given = [place for place in given if not mix.columns[place].is_category]
        self._columns = [mix.columns[place] for place in given]
        self._X = mix.X[:, given]
        self._x = np.array([[mix.values[place] for place in given]], dtype=float)
        self._as_given = Composition(self._columns, self._X)
        self._check_amounts()
        self._stated_air = self._stated("air_content", "%")
        self._stated_sand = self._stated("sand_ratio", "fraction") or self._stated("sand_ratio", "")
        self.asked = self._asked()

    @property
    def usual_air(self) -> float:
        return self._figures.air if self._stated_air is None else self._stated_air

    def sketch(self, settings: TicketSettings) -> tuple[Line, ...]:
        """The lines that the recipe will have, to lay out a form. Their masses mean nothing."""
        inputs = TicketInputs(binder=STAND_IN_BINDER, water_binder=0.45, sand_share=50)
        return self.recipe(settings, inputs).lines

    def recipe(self, settings: TicketSettings, inputs: TicketInputs) -> Recipe:
        """Raises `InputError`, with the field, if something that is `asked` is not given."""
        for name in self.asked:
            if getattr(inputs, name) is None:
                declared = TicketInputs.model_fields[name]
                raise InputError(f"{declared.title} is needed. {declared.description}", name)
        composition, scale = self._composition(inputs.binder)
        lines = self._listed(composition, scale, settings)
        assert composition.binder is not None
        binder = scale * float(composition.binder.evaluate(self._x)[0])
        unnamed = binder - sum(line.mass for line in lines if line.kind is Kind.BINDER)
        if "water_binder" in self.asked and inputs.water_binder:
            lines.append(self._line("water", inputs.water_binder * binder, settings))
        air = self.usual_air if inputs.air is None else inputs.air
        lines = self._with_aggregate(lines, air, settings, inputs)
        present = {spec.header for spec, value in zip(self._columns, self._x[0], strict=True) if value}
        repeats = {header: other for header, other in composition.repeats.items() if header in present}
        return Recipe(
            name=self.mix.name,
            lines=tuple(sorted(lines, key=lambda line: line.kind.value)),
            air=air,
            is_air_assumed=inputs.air is None and self._stated_air is None,
            asked=self.asked,
            unweighed=self._unweighed(composition),
            missing=self._missing(),
            unnamed_binder=unnamed if unnamed > TOTAL_TOLERANCE * binder else 0.0,
            described=self._described(),
            repeats=repeats,
            borrowed=self.mix.borrowed,
            assumptions=frozenset(composition.assumptions),
        )

    def _check_amounts(self) -> None:
        composition = self._as_given
        for spec, value in zip(self._columns, self._x[0], strict=True):
            if value < 0 and spec.known and (spec.known.is_amount or spec.group == "ratio"):
                raise InputError(f"{one_line(spec.header)} cannot be negative.")
        for spec, value in zip(self.mix.columns, self.mix.values, strict=True):
            if value is None and spec.meaning == "cement" and not composition.having("cement"):
                raise InputError(f"“{self.mix.name}” cannot be batched: it does not give {one_line(spec.header)}.")
        has_none = composition.binder is not None and not composition.binder.evaluate(self._x)[0] > 0
        if has_none or not composition.having("binder"):
            raise InputError(
                f"“{self.mix.name}” cannot be batched: it has no cement or other binder. "
                "If it should have, give the columns their meanings and units on the Data tab."
            )

    def _stated(self, meaning: str, unit: str) -> float | None:
        term = stated(self._columns, meaning, unit)
        return float(term.evaluate(self._x)[0]) if term else None

    def _asked(self) -> tuple[str, ...]:
        asked = []
        if self._as_given.needs_binder or self._as_given.unit != "kg/m3":
            asked.append("binder")
        lines = self._listed(*self._composition(STAND_IN_BINDER), TicketSettings())
        if not any(line.kind is Kind.WATER for line in lines):
            asked.append("water_binder")
        listed = {line.meaning for line in lines}
        needs_both = not listed & {SAND, STONE} and self._room(lines, self.usual_air) > CLEARLY_SHORT
        is_sand_stated = self._stated_sand is not None and 0 < self._stated_sand <= 1
        if ("total_aggregate" in listed or needs_both) and not is_sand_stated:
            asked.append("sand_share")
        return tuple(asked)

    def _composition(self, binder: float | None) -> tuple[Composition, float]:
        """With what turns its masses into kg/m³: a table of batch weights has them in another unit."""
        composition = self._as_given
        if composition.binder is None:
            return Composition(self._columns, self._X, binder), 1.0
        if composition.unit != "kg/m3" and binder:
            return composition, binder / float(composition.binder.evaluate(self._x)[0])
        return composition, 1.0

    def _listed(self, composition: Composition, scale: float, settings: TicketSettings) -> list[Line]:
        keys = [each.key for each in composition.ingredients]
        lines = []
        for each, mass in zip(composition.ingredients, composition.masses(self._x)[0].tolist(), strict=True):
            label = one_line(ingredient_label(each.key, self._columns, keys))
            if "…" in label and each.column is not None:
                label = short_name(self._columns[each.column], LONGEST_NAME)
            if mass < -1e-9:
                raise InputError(f"“{self.mix.name}” cannot be batched: the other shares leave no room for {label}.")
            if mass > 1e-9:
                lines.append(self._line_of(each, label, scale * mass, settings))
        return lines

    def _line_of(self, ingredient: Ingredient, label: str, mass: float, settings: TicketSettings) -> Line:
        line = self._line(ingredient.meaning, mass, settings, ingredient.key)
        line = replace(line, label=label)
        unit = None if ingredient.column is None else self._columns[ingredient.column].unit
        if kind_of(unit) not in ("volume", "dose") or line.kind is Kind.BINDER:
            return line
        litres = mass / usual_figures(ingredient.meaning)["specific_gravity"]
        return replace(line, mass=litres * line.specific_gravity, is_by_volume=True)

    def _line(self, meaning: str | None, mass: float, settings: TicketSettings, key: str = "") -> Line:
        key = key or meaning or ""
        given = settings.materials.get(key, TicketMaterial()).specific_gravity
        given = given or self._figures.given_gravities.get(key)
        density = self._stated("particle_density", "kg/m3")
        if not given and density and meaning in (STONE, "recycled_aggregate"):
            given = density / CUBIC_METRE
        gravity = given or self._figures.usual_gravities.get(key) or usual_figures(meaning)["specific_gravity"]
        return Line(key, ingredient_label(key, ()), meaning, kind_for(meaning), mass, gravity, bool(given))

    def _room(self, lines: list[Line], air: float) -> float:
        """The litres of a cubic metre that neither these nor the air take up."""
        return CUBIC_METRE * (1 - air / 100) - sum(line.mass / line.specific_gravity for line in lines)

    def _with_aggregate(
        self, lines: list[Line], air: float, settings: TicketSettings, inputs: TicketInputs
    ) -> list[Line]:
        """A total is split into sand and stone. Whichever of them the mix lacks fills the volume, as in ACI 211.1."""
        sand = self._stated_sand or 0.0
        if "sand_share" in self.asked and inputs.sand_share is not None:
            sand = inputs.sand_share / 100
        shares = {SAND: sand, STONE: 1 - sand}
        if total := next((line for line in lines if line.meaning == "total_aggregate"), None):
            parts = [self._line(meaning, share * total.mass, settings) for meaning, share in shares.items() if share]
            return [line for line in lines if line is not total] + parts
        # One that the mix gives as none is not lacking.
        given = {each.meaning for each in self._as_given.ingredients}
        if "sand_share" in self.asked:
            given.clear()
        lacking = [meaning for meaning in shares if meaning not in given]
        room = self._room(lines, air)
        if not lacking or room <= CLEARLY_SHORT:
            return lines
        if len(lacking) == 1:
            shares = {lacking[0]: 1.0}
        parts = [self._line(meaning, share, settings) for meaning, share in shares.items() if share]
        mass = room / sum(part.mass / part.specific_gravity for part in parts)
        return lines + [replace(part, mass=part.mass * mass, fills=True) for part in parts]

    def _unweighed(self, composition: Composition) -> tuple[tuple[ColumnSpec, float], ...]:
        weighed = {each.column for each in composition.ingredients}
        found = []
        for column, spec in enumerate(composition.columns):
            may_be_amount = spec.known is None and kind_of(spec.unit) in AMOUNT_KINDS and _is_of_concrete(spec)
            if column in composition.unweighed or (may_be_amount and column not in weighed):
                found.append((spec, float(self._x[0, column])))
        return tuple((spec, value) for spec, value in found if value)

    def _missing(self) -> tuple[str, ...]:
        implied = {each.meaning for each in self._as_given.ingredients if each.key == each.meaning}
        if "water_binder" in self.asked:
            implied.add("water")
        headers = list(self.mix.unlisted)
        for spec, value in zip(self.mix.columns, self.mix.values, strict=True):
            is_ingredient = spec.known.is_ingredient if spec.known else kind_of(spec.unit) in ("mass", "volume", "dose")
            if value is None and is_ingredient and spec.meaning not in implied:
                headers.append(spec.header)
        return tuple(headers)

    def _described(self) -> tuple[tuple[ColumnSpec, str], ...]:
        pairs = zip(self.mix.columns, self.mix.values, strict=True)
        return tuple(
            (spec, str(value)) for spec, value in pairs if spec.is_category and value and _is_of_concrete(spec)
        )


def kind_for(meaning: str | None) -> Kind:
    if meaning == "total_aggregate":
        return Kind.AGGREGATE
    if meaning is None or meaning == "fibre":
        return Kind.OTHER
    return Kind[meanings()[meaning].group.upper()]


def _is_of_concrete(spec: ColumnSpec) -> bool:
    """Not a price, a client or the like, which have no place on a ticket."""
    return spec.known is not None or not read_header(spec.header).says("office")
