"""From what the user typed to the outcome for each concrete, or to what stands in its way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from core.common.errors import InputError
from core.common.monitor import SILENT, Monitor
from core.concrete.columns import ColumnSpec
from core.concrete.units import pretty
from core.prediction.sheets import PredictedSheet, TypedMix, predict_typed
from core.service_life.coefficient import Coefficient, PredictedMix, gives_only_proportions, measured
from core.service_life.common_settings import THIN_COVER, Concrete, Structure
from core.service_life.fib_settings import CAUTIOUS_AGEING, FibConcrete
from core.service_life.inputs import Entry, LifeInputs, Review, Values, review
from core.service_life.life365 import estimated_coefficient
from core.service_life.life365_settings import Life365Concrete
from core.service_life.methods import METHODS, Method
from core.service_life.outcome import Outcome, cover_in_words
from core.training.trained import TrainedModel

Mixes = Mapping[str, PredictedMix]
"""The predictions that a concrete can take its coefficient from, by the name of the mix."""


@dataclass(frozen=True, eq=False)
class Result:
    """`cautious` is the outcome with an ageing exponent of 0.30, where another was chosen."""

    coefficient: Coefficient
    outcome: Outcome
    cautious: Outcome | None
    cautions: list[str]


@dataclass(frozen=True, eq=False)
class Candidate:
    """One concrete. `facts` are the settings that its predicted mix gives, and `values` all that are given.

    `unconfirmed` is the model's result, if there is no outcome until its assumed unit is confirmed.
    """

    name: str
    review: Review[Concrete]
    values: Values
    facts: Values = field(default_factory=dict)
    result: Result | None = None
    unconfirmed: ColumnSpec | None = None


@dataclass(frozen=True, eq=False)
class Assessment:
    inputs: LifeInputs
    method: Method
    structure: Review[Structure]
    candidates: list[Candidate]

    @property
    def results(self) -> list[tuple[int, str, Result]]:
        """The concretes that have a result, each with its place and name."""
        return [(place, each.name, each.result) for place, each in enumerate(self.candidates) if each.result]


def mixes_of_sheet(model: TrainedModel, sheet: PredictedSheet) -> dict[str, PredictedMix]:
    """Rows that share a name, as a mix at two ages does, are numbered."""
    mixes = {}
    for row, name in enumerate(sheet.names):
        mixes[f"{name} ({row + 1})" if name in mixes else name] = PredictedMix(
            model, sheet.predictions.take(np.array([row]))
        )
    return mixes


def mixes_on_offer(model: TrainedModel | None, kept: Sequence[TypedMix], form: TypedMix | None) -> list[TypedMix]:
    """The mixes kept on the Predict tab; or else the one in its form, as in the report."""
    return list(kept or ([form] if form else [])) if model else []


def usable_mixes(
    inputs: LifeInputs, model: TrainedModel | None, kept: Sequence[TypedMix], form: TypedMix | None
) -> dict[str, str]:
    """By name, the words for each mix that the chosen method can take anything from."""
    if model and gives_only_proportions(model):
        names = [
            mix.name for mix in mixes_on_offer(model, kept, form) if METHODS[inputs.method].concrete is Life365Concrete
        ]
        return {name: f"Proportions of {name}" for name in names}
    return {mix.name: f"Predicted: {mix.name}" for mix in mixes_on_offer(model, kept, form)}


def typed_mixes(model: TrainedModel | None, kept: Sequence[TypedMix], form: TypedMix | None) -> Mixes:
    mixes = mixes_on_offer(model, kept, form)
    if model and mixes:
        return mixes_of_sheet(model, predict_typed(model, mixes))
    return {}


def assess(inputs: LifeInputs, mixes: Mixes | None = None, monitor: Monitor = SILENT) -> Assessment:
    method = METHODS[inputs.method]
    case = inputs.case
    structure = review(method.structure, case.structure, method.structure.needed(case.structure))
    candidates = []
    for place, entry in enumerate(case.concretes):
        monitor.check()
        candidate = _review(method, case.name_of(place), entry, mixes or {}, case.confirmed_units)
        if structure.settings and (concrete := candidate.review.settings):
            mix = mixes[entry.mix] if mixes and entry.mix is not None else None
            candidate = replace(candidate, result=_work_out(method, structure.settings, concrete, mix))
        candidates.append(candidate)
    return Assessment(inputs, method, structure, candidates)


def _review(method: Method, name: str, entry: Entry, mixes: Mixes, confirmed_units: Mapping[str, str]) -> Candidate:
    form = method.concrete
    facts = Values()
    unused = set(form.unused(entry.values))
    mix = None if entry.mix is None else mixes.get(entry.mix)
    if mix and form is Life365Concrete and gives_only_proportions(mix.model):
        try:
            mix.check_proportions()
        except InputError as error:
            return Candidate(name, Review(None, error), entry.values)
        facts = mix.proportions()
        unused = set(form.unused(facts))
    elif entry.mix is not None:
        try:
            if entry.mix not in mixes:
                raise InputError(f"There is no prediction for “{entry.mix}”: keep it on the Predict tab.", "mix")
            mixes[entry.mix].check(form.accepts)
            if entry.values.get("test") in ("d28", "proportions"):
                raise InputError("A prediction is of the test that the model learned from.", "test")
        except InputError as error:
            return Candidate(name, Review(None, error), entry.values)
        target = mixes[entry.mix].model.table.target
        if target.unit_assumed and confirmed_units.get(target.header) != target.unit:
            return Candidate(name, Review(None, _unconfirmed(target)), entry.values, unconfirmed=target)
        facts = {name: value for name, value in mixes[entry.mix].facts().items() if name in form.model_fields}
        unused.add("coefficient")
    values = {name: value for name, value in (entry.values | facts).items() if name not in unused}
    needed = tuple(name for name in form.needed(values) if name not in unused)
    return Candidate(name, review(form, values, needed), values, facts)


def _unconfirmed(target: ColumnSpec) -> InputError:
    return InputError(
        f"The unit of “{target.header}” was assumed to be {pretty(target.unit)}. Confirm that it is, or set the "
        "column's unit and train again.",
        "mix",
    )


def _work_out(method: Method, structure: Structure, concrete: Concrete, mix: PredictedMix | None) -> Result:
    variation = concrete.variation / 100
    cautions = list[str]()
    cautious = None
    if isinstance(concrete, Life365Concrete) and concrete.test == "proportions":
        estimate = estimated_coefficient(concrete.water_binder or 0, concrete.silica_fume)
        coefficient = measured([estimate], variation, structure, "estimated from the proportions")
        cautions.append("The coefficient is estimated from the proportions, not measured.")
        if mix and (uncounted := mix.uncounted_ingredients()):
            cautions.append(f"The estimate takes no account of {', '.join(uncounted)}.")
    elif mix:
        coefficient = mix.coefficient(variation, structure)
        cautions += filter(None, mix.prediction.notes)
    else:
        coefficient = measured(concrete.results, variation, structure)
    if isinstance(concrete, FibConcrete):
        cautions += concrete.cautions()
        if mix and concrete.binder in ("fly-ash", "cem3b") and "binder" not in mix.facts():
            cautions.append("The mix's own amounts do not show the binder that was chosen: check it.")
        if concrete.exponent[0] != CAUTIOUS_AGEING[0]:
            plain = concrete.replace(ageing=CAUTIOUS_AGEING[0], ageing_sd=CAUTIOUS_AGEING[1])
            cautious = method.evaluate(structure, plain, coefficient)
    outcome = method.evaluate(structure, concrete, coefficient)
    if structure.code_minimum is None and outcome.minimum_cover == THIN_COVER:
        least = cover_in_words(THIN_COVER)
        cautions.append(f"No less than {least} is proposed, and codes ask for more: give the code minimum cover.")
    return Result(coefficient, outcome, cautious, cautions)
