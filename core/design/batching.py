"""A model's mixes as things to weigh out: their masses, volume, CO₂ and cost."""

import numpy as np

from core.common.errors import InputError
from core.common.records import Flags, Floats
from core.concrete.composition import Composition, stated
from core.concrete.derived_columns import DerivedColumns
from core.concrete.materials import Material, usual_figures
from core.concrete.proportions import Proportion, Quantity, proportions_of
from core.concrete.terms import Term
from core.data.table import TrainingTable
from core.design.request import DesignRequest, Objective
from core.training.trained import TrainedModel

CUBIC_METRE = 1000.0
USUAL_AIR = (1.0, 3.0)
"""Percent, for concrete with no entrained air."""
FILLER_GRAVITY = 2.64
CLEARLY_SHORT = 100.0
"""The litres by which a mix must fall short before aggregate is taken to fill it."""
STAND_IN_BINDER = 400.0
"""In kg/m³, for a table of shares until the user gives the binder content."""
STEADY_LITRES = 30.0
DENSITY_FACTORS = (0.85, 1.2)
"""How far the aggregates' density may be moved from the usual, so that the tested mixes fill a cubic metre."""
MOST_STUDIES_NAMED = 8


def composition_to_design(table: TrainingTable, binder_content: float | None = None) -> Composition:
    """Raises `InputError` if the table does not say what its mixes are made of."""
    composition = Composition(table.inputs, table.X, binder_content or STAND_IN_BINDER)
    if not composition.having("binder"):
        raise InputError(
            "Mixes cannot be designed from this table: none of its inputs is known to be a cement, an addition or "
            "a w/b ratio. Give the columns their meanings and units on the Data tab, and train again."
        )
    return composition


class Batching:
    """
    Attributes
    ----------
    study, own_rows
        The laboratory that will test the mixes, and its rows; or every row, if it has none.
    tested
        The table's rows, with the usual value in each gap.
    derived
        The formulas of the columns that follow from the others.
    usual, figures
        By the fields of `Material`, an entry for each ingredient: as the program has them, and with the user's own.
    air
        In percent, or None if each mix has its own in a column.
    fills
        The table gives all the masses, so a mix must fill a cubic metre.
    fitted
        The ingredients whose specific gravity was moved from the usual, so that the tested mixes fill one.
    """

    def __init__(self, model: TrainedModel, request: DesignRequest) -> None:
        table = model.table
        self.table = table
        self.composition = composition_to_design(table, request.aims.binder)
        ingredients = self.composition.ingredients
        self.keys = [each.key for each in ingredients]
        self.study = _study_code(model, request.study)
        own = np.flatnonzero(table.study == self.study)
        if self.study >= 0 and own.size:
            self.own_rows = own
        else:
            self.own_rows = np.arange(len(table))
        medians = np.ma.median(np.ma.masked_invalid(table.X), axis=0).filled(np.nan)
        self.tested = np.where(np.isnan(table.X), medians, table.X)
        self.proportions = proportions_of(self.composition)
        self.derived = DerivedColumns.learn(self.composition, table.X).formulas
        self.usual = {}
        self._own = {}
        own_materials = [request.materials.get(key, Material()) for key in self.keys]
        for figure in Material.model_fields:
            self.usual[figure] = np.array([usual_figures(each.meaning)[figure] for each in ingredients])
            self._own[figure] = np.array([getattr(each, figure) for each in own_materials], dtype=float)
        self.aggregate = np.array([each.group == "aggregate" for each in ingredients])
        self._air_content = self._in_every_mix("air_content", "%")
        self._particle_density = self._in_every_mix("particle_density", "kg/m3")
        self.air = request.aims.air
        self.fills = False
        self.fitted = np.zeros(len(ingredients), dtype=bool)
        self._fit_volume()

    @property
    def own_mixes(self) -> Floats:
        """What the laboratory has cast itself. A table that names no studies is taken to be its own."""
        if not self.table.studies:
            return self.tested
        return self.tested[(self.table.study == self.study) & (self.study >= 0)]

    @property
    def figures(self) -> dict[str, Floats]:
        return {name: np.where(np.isnan(own), self.usual[name], own) for name, own in self._own.items()}

    @property
    def weighed_by_density(self) -> Flags:
        """The aggregates whose specific gravity is in each mix's own column."""
        is_coarse = np.isin(
            np.arange(len(self.keys)), self.composition.having("coarse_aggregate", "recycled_aggregate")
        )
        return is_coarse & np.isnan(self._own["specific_gravity"]) & (self._particle_density is not None)

    def find(self, quantity: Quantity) -> Proportion | None:
        return next((each for each in self.proportions if each.quantity is quantity), None)

    def value_of(self, proportion: Proportion, X: Floats) -> Floats:
        """A column that was never given counts as none."""
        return proportion.of(np.nan_to_num(X))

    def masses(self, X: Floats) -> Floats:
        """`(rows, ingredients)` in kg/m³. A column that was never given weighs nothing."""
        return self.composition.masses(np.nan_to_num(X))

    def mass_of(self, kind: str, X: Floats) -> Floats:
        """Of the ingredients of one meaning or group together, in kg/m³."""
        return self.masses(X)[:, self.composition.having(kind)].sum(axis=1)

    def water_binder(self, X: Floats) -> Floats:
        """NaN where the table does not give it."""
        ratio = self.find(Quantity.WATER_BINDER)
        return self.value_of(ratio, X) if ratio else np.full(len(X), np.nan)

    def burden(self, objective: Objective, X: Floats) -> Floats:
        """The kg of CO₂e, or the cost, of a cubic metre."""
        # Where the volume is unchecked, a search could save by leaving aggregate out, so none is counted.
        is_counted = self.fills | ~self.aggregate
        total = self.masses(X) @ (self.figures[objective] * is_counted)
        return total if objective == "co2" else total / 1000

    def litres(self, X: Floats) -> Floats:
        """Each ingredient's absolute volume."""
        gravity = np.tile(self.figures["specific_gravity"], (len(X), 1))
        if self._particle_density:
            gravity[:, self.weighed_by_density] = self._particle_density.evaluate(X)[:, None] / CUBIC_METRE
        return self.masses(X) / gravity

    def room(self, X: Floats) -> Floats:
        """The litres of a cubic metre that are not air."""
        if self.air is None and self._air_content:
            air = self._air_content.evaluate(X)
        else:
            air = np.full(len(X), self.air)
        return CUBIC_METRE * (1 - air / 100)

    def filler(self, X: Floats) -> Floats:
        """The kg/m³ of aggregate that fill each mix, where the table lists none or clearly not all."""
        if self.fills or not self.composition.having("water"):
            return np.zeros(len(X))
        litres = self.room(X) - self.litres(X).sum(axis=1)
        return np.where(litres > CLEARLY_SHORT, litres * FILLER_GRAVITY, 0).round()

    def _in_every_mix(self, meaning: str, unit: str) -> Term | None:
        term = stated(self.table.inputs, meaning, unit)
        if term and np.isfinite(term.evaluate(self.tested)).all():
            return term
        return None

    def _fit_volume(self) -> None:
        """Tested mixes were cast, so they filled a cubic metre. That tells the air and the aggregates' density."""
        X = self.tested[self.own_rows]
        litres = self.litres(X)
        totals = litres.sum(axis=1)
        is_whole = self._lists_every_mass(totals)
        if self.air is None and self._air_content is None:
            self.air = float(np.mean(USUAL_AIR))
            if is_whole:
                left = 100 * (1 - np.median(totals) / CUBIC_METRE)
                self.air = float(np.clip(round(left, 1), *USUAL_AIR))
        if not is_whole:
            return
        movable = self.aggregate & np.isnan(self._own["specific_gravity"]) & ~self.weighed_by_density
        if not movable.any():
            self.fills = bool(abs(np.median(totals / self.room(X)) - 1) < 0.15)
            return
        aggregate = litres[:, movable].sum(axis=1)
        left_for_aggregate = np.maximum(self.room(X) - totals + aggregate, 1)
        density_factor = float(np.median(aggregate / left_for_aggregate))
        self.fills = DENSITY_FACTORS[0] < density_factor < DENSITY_FACTORS[1]
        if self.fills and abs(density_factor - 1) > 0.002:
            self.fitted = movable
            gravity = self.usual["specific_gravity"]
            gravity[movable] = np.round(gravity[movable] * density_factor, 3)

    def _lists_every_mass(self, totals: Floats) -> bool:
        """By the names of its columns, or else because every mix comes to about the same volume."""
        composition = self.composition
        if composition.lists_whole_mix:
            return True
        is_steady = np.quantile(np.abs(totals - np.median(totals)), 0.9) < STEADY_LITRES
        return bool(is_steady and composition.having("water") and self.aggregate.any() and not composition.needs_binder)


def _study_code(model: TrainedModel, name: str | None) -> int:
    studies = model.table.studies
    if name is None:
        return model.usual_study
    if name in studies:
        return studies.index(name)
    named = sorted(studies)[:MOST_STUDIES_NAMED]
    if len(studies) > len(named):
        named.append("…")
    raise InputError(f"The model knows no laboratory called “{name}”; it knows {', '.join(named) or 'none'}.", "study")
