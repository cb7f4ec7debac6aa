"""What ingredients and proportions are called. Each is known by its key; these words are only for showing."""

from collections.abc import Collection, Sequence

from core.concrete.columns import ColumnSpec
from core.concrete.meanings import meanings
from core.concrete.proportions import Quantity
from core.figures.axes import short_names
from core.figures.converting import column_name, titled

_QUANTITIES = {
    Quantity.WATER_BINDER: "Water/binder",
    Quantity.WATER_CEMENT: "Water/cement",
    Quantity.BINDER: "Binder",
    Quantity.CEMENT: "Cement content",
    Quantity.WATER: "Water content",
    Quantity.AGGREGATE: "Aggregate",
    Quantity.SILICA_FUME_CEMENT: "Silica fume/cement",
    Quantity.SHARE_OF_BINDER: "{} (% of binder)",
    Quantity.SHARE_OF_FINE: "{} (% of fine aggregate)",
    Quantity.SHARE_OF_COARSE: "{} (% of coarse aggregate)",
    Quantity.SHARE_OF_AGGREGATE: "{} (% of all aggregate)",
}
_CONTENTS = (Quantity.BINDER, Quantity.CEMENT, Quantity.WATER, Quantity.AGGREGATE)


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
    """That of a column, whose key is its header, or of a `Proportion`. Its numbers are in `unit_of`."""
    for spec in inputs:
        if spec.header == key:
            return column_name(spec)
    quantity, _, ingredient = key.partition(":")
    name = _QUANTITIES[Quantity(quantity)].format(ingredient_label(ingredient, inputs))
    return titled(name, unit_of(key, inputs))


def unit_of(key: str, inputs: Sequence[ColumnSpec]) -> str | None:
    """That in which a column or a `Proportion` is stored. A ratio or a share has none."""
    for spec in inputs:
        if spec.header == key:
            return spec.unit
    return "kg/m3" if key.partition(":")[0] in _CONTENTS else None
