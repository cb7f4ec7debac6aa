"""A requirement on the recipe: w/cm, the binder content, or an addition's share."""

import numpy as np

from core.common.records import Floats
from core.concrete.composition import Composition
from core.concrete.meanings import meanings
from core.concrete.proportions import Proportion, Quantity, proportion
from core.concrete.units import factor, kind_of
from core.data.table import TrainingTable
from core.prediction.findings import Finding, Obstacle, is_between
from core.prediction.limits import Unchecked
from core.prediction.specification import ALL_ADDITIONS, BINDER, CEMENT, WATER_BINDER, WATER_CEMENT, Requirement

RATIO_DIGITS = 3
MASS_DIGITS = 4


class RecipeCheck:
    """Raises `Unchecked` if the model's inputs do not give it.

    `proportion` is None for an addition that no mix of the table has. `low` and `high` are in kg/m³, in percent, or
    plain ratios.
    """

    def __init__(self, table: TrainingTable, requirement: Requirement, composition: Composition | None = None) -> None:
        composition = composition or table.composition
        self.requirement = requirement
        self.unit = requirement.about.unit
        size = factor(requirement.unit or self.unit, self.unit)
        if size is None:
            raise Unchecked(Obstacle.OTHER_UNIT)
        self.low = -np.inf if requirement.least is None else size * requirement.least
        self.high = np.inf if requirement.most is None else size * requirement.most
        self.proportion = proportion_for(requirement.subject, composition)
        if _may_hide_binder(composition, requirement.subject):
            raise Unchecked(Obstacle.UNKNOWN_INGREDIENT)
        is_of_other_masses = self.unit == "kg/m3" and composition.unit != "kg/m3"
        is_known = self.proportion or (self.unit == "%" and _names_every_ingredient(composition))
        if is_of_other_masses or not is_known or _leaves_out_binder(table, composition):
            raise Unchecked(Obstacle.NOT_IN_RECIPE)

    def finding(self, X: Floats) -> Finding:
        """A value that rounds to its limit meets it, as it would on paper."""
        values = self.proportion.of(X) if self.proportion else np.where(np.isnan(X).all(axis=1), np.nan, 0.0)
        digits = MASS_DIGITS if self.unit == "kg/m3" else RATIO_DIGITS
        rounded = np.array([float(f"{value:.{digits}g}") for value in values.tolist()])
        is_rounded_out = is_between(values, self.low, self.high) & ~is_between(rounded, self.low, self.high)
        shown = np.where(is_rounded_out, values, rounded)
        return Finding.of(self.requirement, len(X), unit=self.unit, low=self.low, high=self.high, value=shown)


def proportion_for(subject: str, composition: Composition) -> Proportion | None:
    binder = composition.having("binder")
    cement = composition.having("cement")
    water = composition.having("water")
    if subject == WATER_BINDER:
        return proportion(composition, Quantity.WATER_BINDER, water, binder)
    if subject == WATER_CEMENT:
        return proportion(composition, Quantity.WATER_CEMENT, water, cement)
    if subject == BINDER:
        return proportion(composition, Quantity.BINDER, binder)
    if subject == CEMENT:
        return proportion(composition, Quantity.CEMENT, cement)
    if subject == ALL_ADDITIONS:
        additions = [place for place in binder if place not in cement]
    else:
        additions = composition.having(subject)
    return proportion(composition, Quantity.SHARE_OF_BINDER, additions, binder)


def _may_hide_binder(composition: Composition, subject: str) -> bool:
    """A mass of something unknown may be a binder. An unknown share or bare number may at least be an addition."""
    if any(each.meaning is None for each in composition.ingredients):
        return True
    if any(composition.columns[column].group == "binder" for column in composition.unweighed):
        return True
    is_on_every_addition = subject == ALL_ADDITIONS or (subject in meanings() and not composition.having(subject))
    unknown = [spec for spec in composition.columns if spec.known is None and not spec.is_category]
    return is_on_every_addition and any(kind_of(spec.unit) == "share" or spec.unit is None for spec in unknown)


def _names_every_ingredient(composition: Composition) -> bool:
    """Only then does an addition with no column mean none of it."""
    is_vague = any(each.meaning == "other_addition" for each in composition.ingredients)
    names_a_type = any(spec.is_category for spec in composition.columns)
    return composition.sums_binder and composition.lists_whole_mix and not (is_vague or names_a_type)


def _leaves_out_binder(table: TrainingTable, composition: Composition) -> bool:
    """Whether the laboratory's mixes hold a binder that is no input of the model."""
    binders = [key for key in table.recorded.materials if key in meanings() and meanings()[key].group == "binder"]
    return not all(composition.having(key) for key in binders)
