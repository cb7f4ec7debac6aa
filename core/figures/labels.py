"""What ingredients and proportions are called. Each is known by its key; these words are only for showing."""

from collections.abc import Collection, Sequence

from core.concrete.columns import ColumnSpec
from core.concrete.meanings import meanings
from core.concrete.proportions import Quantity
from core.figures.axes import short_names

_QUANTITIES = {
    Quantity.WATER_BINDER: "Water/binder",
    Quantity.WATER_CEMENT: "Water/cement",
    Quantity.BINDER: "Binder (kg/m³)",
    Quantity.CEMENT: "Cement content (kg/m³)",
    Quantity.WATER: "Water content (kg/m³)",
    Quantity.AGGREGATE: "Aggregate (kg/m³)",
    Quantity.SILICA_FUME_CEMENT: "Silica fume/cement",
    Quantity.SHARE_OF_BINDER: "{} (% of binder)",
    Quantity.SHARE_OF_FINE: "{} (% of fine aggregate)",
    Quantity.SHARE_OF_COARSE: "{} (% of coarse aggregate)",
    Quantity.SHARE_OF_AGGREGATE: "{} (% of all aggregate)",
}


def ingredient_label(key: str, inputs: Sequence[ColumnSpec], ingredients: Collection[str] = ()) -> str:
    """`ingredients` are the keys of all those in the mix."""
    for spec, name in zip(inputs, short_names(list(inputs)), strict=True):
        if spec.header != key:
            continue
        # A share of recycled aggregate is taken out of the coarse aggregate's column.
        if spec.meaning == "coarse_aggregate" and "recycled_aggregate" in ingredients:
            return f"{name}, natural"
        return name
    if key == "total_aggregate":
        return "Aggregate"
    return meanings()[key].label if key in meanings() else key


def label_of(key: str, inputs: Sequence[ColumnSpec]) -> str:
    """That of a column, whose key is its header, or of a `Proportion`."""
    if any(spec.header == key for spec in inputs):
        return key
    quantity, _, ingredient = key.partition(":")
    return _QUANTITIES[Quantity(quantity)].format(ingredient_label(ingredient, inputs))
