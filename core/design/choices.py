"""What can be asked of one model's mixes: the lines of the Design form, and the names on the command line."""

import math
from dataclasses import dataclass

from core.common.errors import InputError
from core.common.formatting import given
from core.concrete.materials import Material, is_assumed
from core.concrete.proportions import Quantity
from core.design.batching import Batching, composition_to_design
from core.design.bounds import Bound, tested_bounds
from core.design.request import DesignRequest
from core.figures.display_units import as_given
from core.figures.labels import ingredient_label
from core.figures.setting_units import setting_unit
from core.importing.names import find_name
from core.training.trained import TrainedModel

_SHORT_NAMES = {"w/b": Quantity.WATER_BINDER, "w/c": Quantity.WATER_CEMENT, "binder": Quantity.BINDER}


@dataclass(frozen=True, eq=False)
class DesignChoices:
    model: TrainedModel
    batching: Batching
    bounds: list[Bound]

    @classmethod
    def of(cls, model: TrainedModel, request: DesignRequest) -> "DesignChoices":
        """Raises `InputError` if mixes cannot be designed from the model's table."""
        batching = Batching(model, request)
        return cls(model, batching, tested_bounds(model, batching))

    @property
    def ingredients(self) -> dict[str, str]:
        """The label of each, by its key."""
        keys = self.batching.keys
        return {key: ingredient_label(key, self.model.table.inputs, keys) for key in keys}

    def bound(self, typed: str) -> Bound:
        """The one that the user means. A column comes first, so that "fly ash" is its mass and not its share."""
        labels = [bound.label for bound in self.bounds]
        quantity = _SHORT_NAMES.get(typed.casefold())
        for bound in self.bounds:
            if quantity and bound.column is None and bound.quantity is quantity and typed not in labels:
                return bound
        meanings = [spec.meaning for spec in self.model.table.inputs]
        return self.bounds[find_name(typed, labels, "the model", meanings=meanings, preferred=len(meanings))]

    def ingredient(self, typed: str) -> str:
        """The key of the one that the user means."""
        meanings = [each.meaning for each in self.batching.composition.ingredients]
        labels = list(self.ingredients.values())
        return self.batching.keys[find_name(typed, labels, "the model", meanings=meanings)]

    def share_of(self, bound: Bound) -> Bound:
        """The bound on the same ingredient that is in percent."""
        if self._is_in_percent(bound):
            return bound
        for other in self.bounds:
            if self._is_in_percent(other) and other.proportion and other.proportion.raising == (bound.column,):
                return other
        raise InputError(f"“{bound.label}” is not in percent: give it a plain number.")

    def categories(self, bound: Bound) -> tuple[str, list[str]]:
        """The name that a column of text is held at unless asked, and the others that were tested."""
        assert bound.column is not None
        names = self.model.table.inputs[bound.column].categories or ()
        others = [names[code] for code in self.model.range_check.seen[bound.column] if code != bound.usual]
        if math.isnan(bound.usual):
            return "Not given", others
        return names[int(bound.usual)], others

    def usual_figures(self, key: str) -> list[str]:
        """What each blank field of an ingredient's `Material` stands for. † marks the program's own assumption."""
        batching = self.batching
        place = batching.keys.index(key)
        meaning = batching.composition.ingredients[place].meaning
        words = []
        for figure, values in batching.usual.items():
            value = given(as_given(values[place], setting_unit(Material.model_fields[figure])))
            if figure == "specific_gravity" and batching.weighed_by_density[place]:
                words.append("by mix")
            elif is_assumed(meaning, figure):
                words.append(f"{value}†")
            else:
                words.append(value)
        return words

    def _is_in_percent(self, bound: Bound) -> bool:
        if bound.column is not None:
            return self.model.table.inputs[bound.column].unit == "%"
        return bool(bound.proportion and bound.proportion.is_share)


def obstacle(model: TrainedModel) -> str:
    """Why no mix can be designed with this model, or ""."""
    try:
        model.require_rows("design mixes or plan tests")
        composition_to_design(model.table)
    except InputError as error:
        return str(error)
    return ""


def request_for(model: TrainedModel, request: DesignRequest) -> DesignRequest:
    """The request without what was asked of an earlier model and means nothing to this one."""
    if request.study not in model.table.studies:
        request = request.replace(study=None)
    is_plain = not (request.ranges or request.categories or request.materials or request.aims.binder)
    if is_plain or obstacle(model):
        return request
    choices = DesignChoices.of(model, request)
    categories = {bound.key for bound in choices.bounds if bound.kind == "category"}
    numbers = {bound.key for bound in choices.bounds} - categories
    aims = request.aims
    if not choices.batching.composition.needs_binder:
        aims = aims.replace(binder=None)
    return request.replace(
        aims=aims,
        ranges={key: span for key, span in request.ranges.items() if key in numbers},
        categories={key: name for key, name in request.categories.items() if key in categories},
        materials={key: own for key, own in request.materials.items() if key in choices.batching.keys},
    )
