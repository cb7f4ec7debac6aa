"""A model's mixes as things to weigh out: their masses, volume, CO₂ and cost."""

import numpy as np

from core.common.errors import InputError
from core.common.records import Floats
from core.concrete.materials import usual_figures
from core.decisions.mixes.brief import Brief
from core.decisions.mixes.ingredients import Ingredients
from core.decisions.mixes.proportions import WATER_BINDER, proportions_of, repeated_columns
from core.training.trained import TrainedModel

CUBIC_METRE = 1000.0
USUAL_AIR = (1.0, 3.0)
"""Percent, for concrete with no entrained air."""
FILLER_GRAVITY = 2.64
_CLEARLY_SHORT = 100.0
_STAND_IN_BINDER = 400.0


class Batching:
    """
    Attributes
    ----------
    study, own_rows
        The laboratory that will test the mixes, and its rows; or every row, if it has none.
    tested
        The table's rows, with the usual value in each gap.
    usual, figures
        By the fields of `Material`, an entry for each ingredient: as the program has them, and with the user's own.
    fills
        The table gives all the masses, so a mix must fill a cubic metre.
    fitted
        The ingredients whose specific gravity was moved from the usual, so that the tested mixes fill one.
    """

    def __init__(self, model: TrainedModel, brief: Brief) -> None:
        table = self.table = model.table
        self.ingredients = Ingredients(table)
        self.names = [each.name for each in self.ingredients.listed]
        if brief.study is not None and brief.study not in table.studies:
            known = ", ".join(sorted(table.studies)[:8]) + ", …" * (len(table.studies) > 8) or "none"
            raise InputError(f"The model knows no laboratory called “{brief.study}”; it knows {known}.", "study")
        self.study = model.usual_study if brief.study is None else table.studies.index(brief.study)
        own = np.flatnonzero(table.study == self.study)
        self.own_rows = own if self.study >= 0 and own.size else np.arange(len(table))
        self._binder = brief.aims.binder or _STAND_IN_BINDER
        self.tested = np.where(
            np.isnan(table.X), np.ma.median(np.ma.masked_invalid(table.X), axis=0).filled(np.nan), table.X
        )
        self.proportions = proportions_of(self.ingredients)
        self.repeated = repeated_columns(table, self.ingredients, self.proportions, self.masses(self.tested))
        usual = [usual_figures(each.meaning) for each in self.ingredients.listed]
        self.usual = {figure: np.array([each[figure] for each in usual]) for figure in usual[0]}
        own_figures = [brief.materials.get(name) for name in self.names]
        self._given = {
            figure: np.array([getattr(each, figure, None) for each in own_figures], dtype=float)
            for figure in self.usual
        }
        self.aggregate = np.array([each.group == "aggregate" for each in self.ingredients.listed])
        self._air_column = self._column("air_content", "%")
        self._density_column = self._column("particle_density", "kg/m3")
        self.air, self.fills, self.fitted = brief.aims.air, False, np.zeros(len(self.names), dtype=bool)
        self._fit_volume()

    @property
    def own_mixes(self) -> Floats:
        """What the laboratory has cast itself. A table that names no studies is taken to be its own."""
        is_own = (self.table.study == self.study) & (self.study >= 0)
        return self.tested[is_own] if self.table.studies else self.tested

    @property
    def figures(self) -> dict[str, Floats]:
        return {name: np.where(np.isnan(own), self.usual[name], own) for name, own in self._given.items()}

    def masses(self, X: Floats) -> Floats:
        """A column that was never given weighs nothing."""
        return self.ingredients.masses(np.nan_to_num(X), self._binder)

    def water_binder(self, X: Floats) -> Floats:
        """NaN where the table does not give it."""
        ratio = next((each for each in self.proportions if each.name == WATER_BINDER), None)
        return ratio.of(self.masses(X)) if ratio else np.full(len(X), np.nan)

    def co2(self, X: Floats) -> Floats:
        return self.masses(X) @ (self.figures["co2"] * self._counted)

    def cost(self, X: Floats) -> Floats:
        return self.masses(X) @ (self.figures["cost"] * self._counted) / 1000

    def litres(self, X: Floats) -> Floats:
        """Each ingredient's absolute volume."""
        gravity = np.tile(self.figures["specific_gravity"], (len(X), 1))
        gravity[:, self.weighed_by_density] = X[:, [self._density_column or 0]] * self._density_factor
        return self.masses(X) / gravity

    def filler(self, X: Floats) -> Floats:
        """The kg/m³ of aggregate that fill each mix, where the table lists none or clearly not all."""
        litres = self.room(X) - self.litres(X).sum(axis=1)
        is_short = not self.fills and bool(self.ingredients.having(meaning="water"))
        return np.where(is_short & (litres > _CLEARLY_SHORT), litres * FILLER_GRAVITY, 0).round()

    def room(self, X: Floats) -> Floats:
        """The litres of a cubic metre that are not air."""
        air = np.full(len(X), self.air) if self.air is not None else X[:, self._air_column]
        return CUBIC_METRE * (1 - air / 100)

    @property
    def weighed_by_density(self) -> np.ndarray:
        """The aggregates whose specific gravity is in each mix's own column."""
        coarse = [each.meaning in ("coarse_aggregate", "recycled_aggregate") for each in self.ingredients.listed]
        return np.array(coarse) & np.isnan(self._given["specific_gravity"]) & (self._density_column is not None)

    @property
    def _counted(self) -> np.ndarray:
        """Where the volume is unchecked, a search could save CO₂ by leaving aggregate out, so none is counted."""
        return self.fills | ~self.aggregate

    @property
    def _density_factor(self) -> float:
        return (self.table.inputs[self._density_column or 0].factor_to("kg/m3") or 0) / CUBIC_METRE

    def _column(self, meaning: str, unit: str) -> int | None:
        found = (c for c, spec in enumerate(self.table.inputs) if spec.meaning == meaning and spec.factor_to(unit))
        return next((column for column in found if np.isfinite(self.tested[:, column]).all()), None)

    def _fit_volume(self) -> None:
        """Tested mixes were cast, so they filled a cubic metre. That tells the air and the aggregates' density."""
        X, ingredients = self.tested[self.own_rows], self.ingredients
        litres = self.litres(X)
        totals = litres.sum(axis=1)
        kinds = {each.meaning for each in ingredients.listed}
        named = kinds >= {"fine_aggregate", "coarse_aggregate"} or "total_aggregate" in kinds
        named &= not any(self.table.inputs[column].group == "aggregate" for column in ingredients.unweighed)
        steady = np.quantile(np.abs(totals - np.median(totals)), 0.9) < 0.03 * CUBIC_METRE
        whole = "water" in kinds and self.aggregate.any() and not ingredients.needs_binder and (named or steady)
        if self.air is None and self._air_column is None:
            left = 100 * (1 - np.median(totals) / CUBIC_METRE)
            self.air = float(np.clip(round(left, 1), *USUAL_AIR)) if whole else float(np.mean(USUAL_AIR))
        movable = self.aggregate & np.isnan(self._given["specific_gravity"]) & ~self.weighed_by_density
        if not whole:
            return
        theirs = litres[:, movable].sum(axis=1)
        denser = float(np.median(theirs / np.maximum(self.room(X) - totals + theirs, 1))) if movable.any() else 1.0
        self.fills = 0.85 < denser < 1.2 and bool(movable.any() or abs(np.median(totals / self.room(X)) - 1) < 0.15)
        if self.fills and abs(denser - 1) > 0.002:
            self.fitted = movable
            gravity = self.usual["specific_gravity"]
            gravity[movable] = np.round(gravity[movable] * denser, 3)
