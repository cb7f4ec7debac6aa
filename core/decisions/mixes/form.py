"""What can be asked of one model's mixes: the lines of the Design form, and the names on the command line."""

import math
from dataclasses import dataclass

from core.common.errors import InputError
from core.common.formatting import given
from core.concrete.materials import is_assumed
from core.data.headers import read_header
from core.data.wording import name_key
from core.decisions.mixes.batching import Batching
from core.decisions.mixes.bounds import Bound, tested_bounds
from core.decisions.mixes.brief import Brief
from core.decisions.mixes.ingredients import Ingredients
from core.decisions.mixes.proportions import BINDER, WATER_BINDER, WATER_CEMENT
from core.decisions.mixes.strength import STRENGTH
from core.training.trained import TrainedModel


@dataclass(frozen=True, eq=False)
class Questions:
    model: TrainedModel
    batching: Batching
    bounds: list[Bound]

    @classmethod
    def of(cls, model: TrainedModel, brief: Brief) -> "Questions":
        """Raises `InputError` if mixes cannot be designed from the model's table."""
        batching = Batching(model, brief)
        return cls(model, batching, tested_bounds(model, batching))

    def bound(self, name: str) -> Bound:
        """By its name in full, without its unit, by its meaning (fly_ash), or by a part that only one name has."""
        inputs = self.model.table.inputs
        meanings = [inputs[bound.column].meaning if bound.column is not None else None for bound in self.bounds]
        names = [bound.name for bound in self.bounds]
        short = {"w/b": WATER_BINDER, "w/c": WATER_CEMENT, "binder": BINDER}.get(name.casefold())
        name = short if short in names and name not in names and short else name
        return self.bounds[_find(name, names, meanings, len(inputs))]

    def categories(self, bound: Bound) -> tuple[str, list[str]]:
        """The name that a column of text is held at unless asked, and the others that were tested."""
        assert bound.column is not None
        names, codes = self.model.table.inputs[bound.column].categories or (), self.model.range_check.seen[bound.column]
        usual = "Not given" if math.isnan(bound.usual) else names[int(bound.usual)]
        return usual, [names[code] for code in codes if code != bound.usual]

    def usual_figures(self, ingredient: str) -> list[str]:
        """What a blank field of `Material` stands for. † marks the program's own assumption."""
        batching, place = self.batching, self.batching.names.index(ingredient)
        meaning = batching.ingredients.listed[place].meaning
        words = [given(values[place]) + "†" * is_assumed(meaning, name) for name, values in batching.usual.items()]
        return ["by mix", *words[1:]] if batching.weighed_by_density[place] else words

    def share_of(self, bound: Bound) -> Bound:
        """The bound on the same ingredient that is in percent."""
        inputs = self.model.table.inputs
        for other in (bound, *self.bounds):
            in_percent = "%" in other.name if other.column is None else inputs[other.column].unit == "%"
            if in_percent and (other is bound or (other.proportion and other.proportion.raising == (bound.column,))):
                return other
        raise InputError(f"“{bound.name}” is not in percent: give it a plain number.")

    def ingredient(self, name: str) -> str:
        meanings = [each.meaning for each in self.batching.ingredients.listed]
        return self.batching.names[_find(name, self.batching.names, meanings, len(meanings))]


def _find(name: str, names: list[str], meanings: list[str | None], columns: int) -> int:
    """The first `columns` names are preferred, so that "fly ash" is its mass and not its share."""
    key, keys, places = name_key(name), [name_key(each) for each in names], range(len(names))
    meant = {name.casefold(), *read_header(name).candidates[:1]}
    for found in (
        [place for place in places if names[place] == name],
        [place for place in places if keys[place] == key],
        [place for place in places[:columns] if keys[place].partition("(")[0] == key],
        [place for place in places if meanings[place] in meant and "(" not in key],
        [place for place in places[:columns] if key and key in keys[place]],
        [place for place in places if key and key in keys[place]],
    ):
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(f"“{name}” fits several: {', '.join(f'“{names[place]}”' for place in found)}.")
    raise InputError(f"The model has no “{name}”; it has {', '.join(f'“{each}”' for each in names)}.")


def obstacle(model: TrainedModel) -> str:
    """Why no mix can be designed with this model, or ""."""
    try:
        model.require_rows("design mixes or plan tests")
        Ingredients(model.table)
    except InputError as error:
        return str(error)
    return ""


def brief_for(model: TrainedModel, brief: Brief) -> Brief:
    """The brief without what was asked of an earlier model and means nothing to this one."""
    brief = brief if brief.study in model.table.studies else brief.replace(study=None)
    if obstacle(model):
        return brief
    questions = Questions.of(model, brief)
    is_category = {bound.name: bound.kind == "category" for bound in questions.bounds}
    aims = brief.aims
    if not questions.batching.ingredients.needs_binder:
        aims = aims.replace(binder=None)
    if model.table.target.meaning == STRENGTH:
        aims = aims.replace(strength=None, strength_age=None)
    return brief.replace(
        aims=aims,
        ranges={name: span for name, span in brief.ranges.items() if is_category.get(name) is False},
        categories={name: value for name, value in brief.categories.items() if is_category.get(name)},
        materials={name: own for name, own in brief.materials.items() if name in questions.batching.names},
    )
