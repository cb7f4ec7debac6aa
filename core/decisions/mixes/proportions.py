"""The ratios and totals that follow from a mix's masses, and the columns of a table that repeat them."""

from dataclasses import dataclass, replace

import numpy as np

from core.common.records import Floats
from core.data.table import TrainingTable
from core.decisions.mixes.ingredients import Ingredients, is_fine

WATER_BINDER, WATER_CEMENT, BINDER, CEMENT = "Water/binder", "Water/cement", "Binder (kg/m³)", "Cement content (kg/m³)"
WATER = "Water content (kg/m³)"


@dataclass(frozen=True)
class Proportion:
    """`scale` × the masses of the ingredients `top`, over those of `bottom` if there are any.

    Attributes
    ----------
    meanings
        A column with one of these meanings may hold it.
    raising, lowering
        The columns to multiply to raise it, and to lower it.
    """

    name: str
    top: tuple[int, ...]
    bottom: tuple[int, ...]
    scale: float
    meanings: tuple[str | None, ...]
    raising: tuple[int, ...]
    lowering: tuple[int, ...]

    def of(self, masses: Floats) -> Floats:
        with np.errstate(all="ignore"):
            top = self.scale * masses[:, list(self.top)].sum(axis=1)
            return top / masses[:, list(self.bottom)].sum(axis=1) if self.bottom else top

    @property
    def is_share(self) -> bool:
        return set(self.top) < set(self.bottom)


def proportions_of(ingredients: Ingredients) -> list[Proportion]:
    binder, cement = ingredients.having(group="binder"), ingredients.having(meaning="cement")
    water, aggregate = ingredients.having(meaning="water"), ingredients.having(group="aggregate")
    found = []

    def add(name: str, top: list[int], bottom: list[int] | None, scale: float, *meanings: str | None) -> None:
        """With `bottom` None it is a mass. It is left out if the table lacks its ingredients."""
        if not top or bottom == [] or top == bottom:
            return
        bottom = bottom or []
        raising = ingredients.columns(top, "kg") or ingredients.columns(top)
        lowering = ingredients.columns([place for place in bottom if place not in top], "kg")
        if name == BINDER:
            raising = ingredients.binder_columns
        elif top == cement and not raising:
            lowering = ingredients.columns(binder)
        found.append(Proportion(name, tuple(top), tuple(bottom), scale, meanings, tuple(raising), tuple(lowering)))

    for name, bottom in ((WATER_BINDER, binder), (WATER_CEMENT, cement)):
        add(name, water, bottom, 1, "water_binder_ratio", "water_cement_ratio")
    add(BINDER, binder, None, 1, "binder")
    add(CEMENT, cement, None, 1)
    add(WATER, water, None, 1)
    add("Aggregate (kg/m³)", aggregate, None, 1, "total_aggregate")
    add("Silica fume/cement", ingredients.having(meaning="silica_fume"), cement, 1, "silica_fume_cement_ratio")
    for place, each in enumerate(ingredients.listed):
        if each.base == "rest":
            add("Cement (% of binder)", [place], binder, 100, "cement")
        if each.base != "kg" or each.meaning == "cement":
            continue
        if each.group in ("binder", "admixture") and each.meaning != "fibre":
            add(f"{each.name} (% of binder)", [place], binder, 100, each.meaning)
        elif each.meaning == "recycled_aggregate":
            size = "fine" if is_fine(each.name) else "coarse"
            natural = ingredients.having(meaning=f"{size}_aggregate")
            if natural:
                add(f"{each.name} (% of {size} aggregate)", [place], [place, *natural], 100, each.meaning)
        elif each.meaning in ("fine_aggregate", "rubber"):
            sand_ratio = ["sand_ratio"] if each.meaning == "fine_aggregate" else []
            add(f"{each.name} (% of all aggregate)", [place], aggregate, 100, each.meaning, *sand_ratio)
    return found


def repeated_columns(
    table: TrainingTable, ingredients: Ingredients, proportions: list[Proportion], masses: Floats
) -> dict[int, Proportion]:
    """The columns that follow from the others, each with its formula in the column's own unit.

    The formula is the one that the tested `masses` bear out best, since a column headed w/c often holds w/b. If even
    that is off (the table may give effective water in one and all water in the other), it is off by the usual factor.
    """
    sources = set(ingredients.columns(range(len(ingredients.listed))))
    if not ingredients.sums_binder:
        sources |= set(ingredients.binder_columns)
    found = {}
    for column, spec in enumerate(table.inputs):
        trials = []
        for each in proportions:
            if column in sources or spec.is_category or not spec.meaning or spec.meaning not in each.meanings:
                continue
            with np.errstate(all="ignore"):
                factors = table.X[:, column] / each.of(masses)
            factors = factors[np.isfinite(factors) & (factors > 0)]
            if factors.size:
                usual = float(np.median(factors))
                exact = (spec.factor_to("kg/m3") if not each.bottom else spec.factor_to("")) or 1
                exact = 1 / (exact * each.scale)
                factor = exact if abs(usual / exact - 1) < 0.02 else usual
                misfit = np.mean(np.abs(factors / factor - 1)) + 0.01 * (factor != exact)
                trials.append((misfit, replace(each, name=spec.header, scale=each.scale * factor)))
        if trials:
            found[column] = min(trials, key=lambda trial: trial[0])[1]
    return found
