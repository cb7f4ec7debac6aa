"""The inputs that a concrete technologist would work out before looking at a mix.

They follow from the Composition, and not from the columns, so that a model is the same however its table is written.
"""

from collections.abc import Sequence

import numpy as np

from core.common.records import Floats
from core.concrete.composition import Basis, Composition, Ingredient
from core.concrete.derived_columns import DerivedColumns
from core.concrete.meanings import TIMES, meanings
from core.concrete.terms import Term
from core.concrete.units import pretty
from core.models.inputs.features import column_terms

K_VALUES = {"cement": 1.0, "fly_ash": 0.4, "slag": 0.6, "silica_fume": 2.0, "metakaolin": 1.5, "limestone": 0.0}
"""How many kilograms of cement one of each addition is worth."""
OTHER_K_VALUE = 0.5


def plain_terms(composition: Composition, X: Floats) -> list[Term]:
    """Each ingredient's mass, or else its share, in a fixed order; then the columns that say something else."""
    terms = [_amount(composition, place) for place in _in_fixed_order(composition, composition.having())]
    covered = composition.source_columns | DerivedColumns.learn(composition, X).repeated
    others = [term for term in column_terms(X, composition.columns) if not term.columns & covered]
    return [term for term in terms if term] + others


def concrete_terms(composition: Composition, X: Floats) -> list[Term]:
    """`plain_terms` with times on a log scale, then binder content, w/b and each addition's share."""
    terms = []
    for term in plain_terms(composition, X):
        is_time = all(composition.columns[column].meaning in TIMES for column in term.columns)
        if is_time and term.category is None and not np.any(term.evaluate(X) <= 0):
            term = term.replace(name=f"log {term.name}", curve="log")
        terms.append(term)
    derived = {"Binder content": composition.binder, "Water/binder": composition.water_binder}
    for place in _in_fixed_order(composition, composition.having("binder")):
        addition = composition.ingredients[place]
        if addition.meaning != "cement":
            derived[f"{_name(addition)} / binder"] = composition.share([place])
    return terms + _named(derived)


def proportion_terms(composition: Composition) -> list[Term]:
    """Effective w/b, the cement's share, aggregate/binder and the sand ratio: what trees cannot work out."""
    aggregate = composition.having("aggregate")
    return _named(
        {
            "Effective water/binder": _effective_water_binder(composition),
            "Cement / binder": composition.share(composition.having("cement")),
            "Aggregate/binder": composition.share(aggregate),
            "Sand ratio": composition.ratio(composition.having("fine_aggregate"), aggregate),
        }
    )


def softened(terms: Sequence[Term], X: Floats) -> list[Term]:
    """Each amount as `ln(x + half its usual dose)`, since the first few kilograms of an ingredient do the most."""
    bent = []
    for term in terms:
        values = term.evaluate(X)
        if term.curve == "plain" and term.category is None and np.any(values > 0) and not np.any(values < 0):
            term = term.replace(name=f"log {term.name}", curve="log", offset=0.5 * float(values[values > 0].mean()))
        bent.append(term)
    return bent


def _in_fixed_order(composition: Composition, places: Sequence[int]) -> list[int]:
    """That of the vocabulary, with ingredients of unknown meaning last."""
    order = [*meanings(), None]
    return sorted(places, key=lambda place: order.index(composition.ingredients[place].meaning))


def _amount(composition: Composition, place: int) -> Term | None:
    ingredient = composition.ingredients[place]
    mass = composition.mass([place])
    if mass and not (ingredient.basis is Basis.MASS and mass == ingredient.amount):
        return mass.named(f"{_label(ingredient)} ({pretty(composition.unit) or 'mass'})")
    if ingredient.column is None:
        return None
    return Term.of_column(ingredient.column, name=composition.columns[ingredient.column].header)


def _label(ingredient: Ingredient) -> str:
    if ingredient.meaning is None or ingredient.meaning.startswith("other_"):
        return f"Mass of {ingredient.key}"
    return meanings()[ingredient.meaning].label


def _name(ingredient: Ingredient) -> str:
    if ingredient.basis is Basis.MASS:
        return ingredient.key
    return _label(ingredient)


def _effective_water_binder(composition: Composition) -> Term | None:
    worth = []
    for place in composition.having("binder"):
        share = composition.share([place])
        if share is None:
            return None
        worth.append(share * K_VALUES.get(composition.ingredients[place].meaning or "", OTHER_K_VALUE))
    ratio = composition.water_binder
    return ratio / Term.total(worth) if ratio and worth else None


def _named(terms: dict[str, Term | None]) -> list[Term]:
    return [term.named(name) for name, term in terms.items() if term]
