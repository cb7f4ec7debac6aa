"""Mixes that were proposed, with all that is needed to show them after the model or the settings have changed."""

from typing import Self

import numpy as np
from pydantic import model_validator

from core.common.records import Floats, Record, require_shape
from core.data.columns import ColumnSpec
from core.decisions.limits import Limit
from core.decisions.mixes.batching import Batching
from core.decisions.mixes.brief import Brief, Trials
from core.training.sheets import TypedMix
from core.training.trained import TrainedModel


class Mixes(Record):
    """An entry for each mix: `X` in the model's columns, `masses` in kg/m³, and its predicted or measured `result`."""

    names: tuple[str, ...]
    X: Floats
    masses: Floats
    water_binder: Floats
    co2: Floats
    cost: Floats
    result: Floats

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        for name in ("X", "masses"):
            require_shape(name, getattr(self, name), len(self.names), None)
        for name in ("water_binder", "co2", "cost", "result"):
            require_shape(name, getattr(self, name), len(self.names))
        return self

    @classmethod
    def of(cls, batching: Batching, names: list[str], X: Floats, result: Floats) -> Self:
        masses, co2, cost = batching.masses(X), batching.co2(X), batching.cost(X)
        ratio = batching.water_binder(X)
        return cls(names=tuple(names), X=X, masses=masses, water_binder=ratio, co2=co2, cost=cost, result=result)


def stamp_of(model: TrainedModel) -> str:
    """The same data and plan give the same model, so training again for nothing puts no design out of date."""
    return f"{model.table.fingerprint} {model.program_version} {model.plan.model_dump_json()}"


class Proposal(Record):
    """
    Attributes
    ----------
    study
        The header of the study column and the laboratory's name (None for a new one), if the user's data has one.
    ingredients
        The names of the columns of `mixes.masses`.
    filler
        The kg/m³ of aggregate that fill each mix, where the table does not list it; otherwise zeros.
    binder
        The binder content, where the model has only shares but the laboratory's own sheet may have masses.
    cautions, assumptions
        What to bear in mind, in sentences; and every setting in force, with its label.
    """

    stamp: str
    model_name: str
    limit: Limit
    brief: Brief
    inputs: tuple[ColumnSpec, ...]
    target: ColumnSpec
    study: tuple[str, str | None] | None
    ingredients: tuple[str, ...]
    mixes: Mixes
    filler: Floats
    binder: float | None
    summary: str
    cautions: tuple[str, ...]
    assumptions: tuple[tuple[str, str], ...]

    @model_validator(mode="after")
    def _check_widths(self) -> Self:
        require_shape("X", self.mixes.X, None, len(self.inputs))
        require_shape("masses", self.mixes.masses, None, len(self.ingredients))
        self._require_one_each("filler")
        return self

    def _require_one_each(self, *names: str) -> None:
        for name in names:
            require_shape(name, getattr(self, name), len(self.mixes.names))

    def cells(self, x: Floats) -> list[float | str | None]:
        """One mix's values as the user knows them."""
        pairs = zip(self.inputs, x.tolist(), strict=True)
        return [None if np.isnan(v) else spec.categories[int(v)] if spec.categories else v for spec, v in pairs]

    def typed_mix(self, place: int, model: TrainedModel) -> TypedMix:
        """One of these, as if it had been typed on the Predict tab."""
        values = dict(zip((spec.header for spec in self.inputs), self.cells(self.mixes.X[place]), strict=True))
        usual = model.table.studies[model.usual_study] if model.usual_study >= 0 else None
        return TypedMix(name=self.mixes.names[place], values=values, study=self.brief.study or usual)

    def kept_with(self, kept: tuple[TypedMix, ...], place: int, model: TrainedModel) -> tuple[TypedMix, ...]:
        """The Predict tab's mixes with one of these last. It never takes the place of another of the same name."""
        mix = self.typed_mix(place, model)
        others = tuple(each for each in kept if each != mix)
        names = (mix.name + f" ({copy})" * (copy > 1) for copy in range(1, len(others) + 2))
        return *others, mix.replace(name=next(name for name in names if all(name != each.name for each in others)))


class Design(Proposal):
    """The mixes that meet the limit, the leanest first; or if `met` is false, the nearest.

    Attributes
    ----------
    wanted
        The limit, strength and confidence in words.
    bound, chance
        The result at the confidence asked for, and the chance of meeting the limit (NaN if none is claimed).
    strength, strength_bound
        The same for strength, or NaN if it is unchecked.
    front
        The CO₂ or cost, and the bound, of the best trade-offs that the search found.
    curve
        The search's generations and scores.
    tested, best_tested, tested_words
        The mixes measured under the limit's conditions, the place of the best, and its verdict.
    """

    met: bool
    wanted: str
    bound: Floats
    chance: Floats
    strength: Floats
    strength_bound: Floats
    strength_target: ColumnSpec | None
    strength_fingerprint: str
    front: Floats
    curve: Floats
    tested: Mixes
    best_tested: int | None
    tested_words: str

    @model_validator(mode="after")
    def _check_answers(self) -> Self:
        self._require_one_each("bound", "chance", "strength", "strength_bound")
        require_shape("front", self.front, None, 2)
        require_shape("curve", self.curve, None, 2)
        if self.best_tested is not None and not 0 <= self.best_tested < len(self.tested.names):
            raise ValueError("the best tested mix is not listed")
        return self

    @property
    def claims_confidence(self) -> bool:
        return not np.isnan(self.chance).any()


class Batch(Proposal):
    """The next mixes to test. `lower` and `upper` are their 90% intervals; `worth` is what each was chosen for."""

    trials: Trials
    lower: Floats
    upper: Floats
    worth: Floats
    tested: Mixes

    @model_validator(mode="after")
    def _check_answers(self) -> Self:
        self._require_one_each("lower", "upper", "worth")
        return self


def out_of_date(
    proposal: Design | Batch, model: TrainedModel, limit: Limit, brief: Brief, trials: Trials, strength_fingerprint: str
) -> str:
    """Why the mixes no longer follow from the model and the settings, or ""."""
    if proposal.stamp != stamp_of(model):
        return "The model has changed since these mixes were found."
    if isinstance(proposal, Design):
        if proposal.strength_fingerprint not in ("", strength_fingerprint):
            return "The strength results have changed since these mixes were found."
        same = proposal.limit == limit and proposal.brief == brief
    else:
        same = (proposal.limit, proposal.brief) == what_matters(limit, brief, trials)
        same &= proposal.trials == trials.replace(volume=proposal.trials.volume)
    return "" if same else "The settings have changed since these mixes were found."


def what_matters(limit: Limit, brief: Brief, trials: Trials) -> tuple[Limit, Brief]:
    """The settings, less those that have no part in choosing the next tests."""
    unused = {"confidence", "strength", "strength_age"} | (set() if trials.goal == "leaner" else {"objective"})
    aims = type(brief.aims)(**brief.aims.model_dump(exclude=unused))
    return Limit(value=limit.value if trials.goal == "leaner" else None, age=limit.age), brief.replace(aims=aims)
