"""Mixes that were proposed, with all that is needed to show them after the model or the settings have changed."""

from collections.abc import Collection
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from core.common.records import Floats, Record, require_shape
from core.concrete.columns import ColumnSpec
from core.design.assumptions import Assumptions, BatchBasis, DesignBasis
from core.design.batching import Batching
from core.design.request import Aims, DesignRequest, Objective, Range, Trials
from core.design.space import DesignSpace
from core.figures.labels import ingredient_label
from core.prediction.findings import Compliance
from core.prediction.limits import LimitCheck, own_limit
from core.prediction.sheets import TypedMix
from core.prediction.specification import Specification
from core.training.trained import TrainedModel


class MixFigures(Record):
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
        return cls(
            names=tuple(names),
            X=X,
            masses=batching.masses(X),
            water_binder=batching.water_binder(X),
            co2=batching.burden("co2", X),
            cost=batching.burden("cost", X),
            result=result,
        )

    def burden(self, objective: Objective) -> Floats:
        return self.co2 if objective == "co2" else self.cost


class ProposalWords(Record):
    """A proposal in words. `assumptions` are items with what each was taken as; the last two are only a design's."""

    summary: str
    cautions: tuple[str, ...]
    assumptions: tuple[tuple[str, str], ...]
    wanted: str = ""
    best_tested: str = ""


def stamp_of(model: TrainedModel) -> str:
    """The same data and plan give the same model, so training again for nothing puts no design out of date."""
    return f"{model.table.fingerprint} {model.program_version} {model.plan.model_dump_json()}"


class Proposal(Record):
    """
    Attributes
    ----------
    limit
        The specification's limit on the model's own result, in its unit.
    study
        The header of the study column and the laboratory's name (None for a new one), if the user's data has one.
    ingredients
        The keys of the columns of `mixes.masses`.
    filler
        The kg/m³ of aggregate that fill each mix, where the table does not list it; otherwise zeros.
    binder
        The binder content, where the model has only shares but the laboratory's own sheet may have masses.
    assumptions, saved_words
        A proposal has one or the other: format 1 kept its words, and not the facts behind them.
    """

    stamp: str
    model_name: str
    specification: Specification
    limit: float | None
    request: DesignRequest
    inputs: tuple[ColumnSpec, ...]
    target: ColumnSpec
    study: tuple[str, str | None] | None
    ingredients: tuple[str, ...]
    mixes: MixFigures
    filler: Floats
    binder: float | None
    assumptions: Assumptions | None
    saved_words: ProposalWords | None = None

    @model_validator(mode="after")
    def _check_widths(self) -> Self:
        require_shape("X", self.mixes.X, None, len(self.inputs))
        require_shape("masses", self.mixes.masses, None, len(self.ingredients))
        self._require_one_each("filler")
        if not (self.assumptions or self.saved_words):
            raise ValueError("it does not say what was assumed")
        return self

    def _require_one_each(self, *names: str) -> None:
        for name in names:
            require_shape(name, getattr(self, name), len(self.mixes.names))

    @property
    def ingredient_labels(self) -> list[str]:
        return [ingredient_label(key, self.inputs, self.ingredients) for key in self.ingredients]

    @property
    def guessed(self) -> tuple[str, ...]:
        return self.assumptions.guessed if self.assumptions else ()

    def cells(self, x: Floats) -> list[float | str | None]:
        """One mix's values as the user knows them."""
        return [spec.shown(value) for spec, value in zip(self.inputs, x.tolist(), strict=True)]

    def typed_mix(self, place: int, model: TrainedModel) -> TypedMix:
        """One of these, as if it had been typed on the Predict tab."""
        values = dict(zip((spec.header for spec in self.inputs), self.cells(self.mixes.X[place]), strict=True))
        usual = None
        if model.usual_study >= 0:
            usual = model.table.studies[model.usual_study]
        study = self.request.study or usual
        return TypedMix(
            name=self.mixes.names[place],
            values=values,
            study=study,
            guessed=self.guessed,
            is_designed=isinstance(self, Design),
        )

    def kept_with(self, kept: tuple[TypedMix, ...], place: int, model: TrainedModel) -> tuple[TypedMix, ...]:
        """The Predict tab's mixes with one of these last. It never takes the place of another of the same name."""
        mix = self.typed_mix(place, model)
        others = tuple(each for each in kept if each != mix)
        taken = {each.name for each in others}
        name = mix.name
        copy = 1
        while name in taken:
            copy += 1
            name = f"{mix.name} ({copy})"
        return *others, mix.replace(name=name)


def proposal_fields(
    space: DesignSpace,
    specification: Specification,
    limit: LimitCheck | None,
    request: DesignRequest,
    mixes: MixFigures,
) -> dict[str, Any]:
    """Those that a design and a batch share."""
    model = space.model
    batching = space.batching
    table = model.table
    assumptions = Assumptions.of(space, request, mixes.X)
    is_pooled = batching.study >= 0 and batching.study == model.origin.own_study
    study = None
    if table.study_header and not is_pooled:
        study = (table.study_header, assumptions.laboratory or None)
    return {
        "stamp": stamp_of(model),
        "model_name": model.name,
        "specification": specification,
        "limit": limit.limit if limit else None,
        "request": request,
        "inputs": table.inputs,
        "target": table.target,
        "study": study,
        "ingredients": tuple(batching.keys),
        "mixes": mixes,
        "filler": batching.filler(mixes.X),
        "binder": request.aims.binder if model.origin.reference and assumptions.needs_binder else None,
        "assumptions": assumptions,
    }


class Design(Proposal):
    """The mixes that meet the specification, the leanest first; or if `met` is false, the nearest.

    Attributes
    ----------
    bound
        The model's own result at the confidence asked for.
    other_fingerprints
        Those of the tables of the other tests that the search held.
    front
        The CO₂ or cost, and the bound, of the best trade-offs that the search found.
    curve
        The search's generations and scores.
    tested, best_tested
        The mixes measured under the limit's conditions, and the place of the best.
    """

    basis: DesignBasis | None
    met: bool
    bound: Floats
    compliance: Compliance
    other_fingerprints: tuple[str, ...]
    front: Floats
    curve: Floats
    tested: MixFigures
    best_tested: int | None

    @model_validator(mode="after")
    def _check_answers(self) -> Self:
        self._require_one_each("bound")
        require_shape("chance", self.compliance.chance, len(self.mixes.names))
        require_shape("front", self.front, None, 2)
        require_shape("curve", self.curve, None, 2)
        if self.best_tested is not None and not 0 <= self.best_tested < len(self.tested.names):
            raise ValueError("the best tested mix is not listed")
        return self

    @property
    def claims_confidence(self) -> bool:
        return not np.isnan(self.compliance.chance).any()


class Batch(Proposal):
    """The next mixes to test. `lower` and `upper` are their 90% intervals; `worth` is what each was chosen for."""

    basis: BatchBasis | None
    trials: Trials
    lower: Floats
    upper: Floats
    worth: Floats
    tested: MixFigures

    @model_validator(mode="after")
    def _check_answers(self) -> Self:
        self._require_one_each("lower", "upper", "worth")
        return self


def out_of_date(
    proposal: Design | Batch,
    model: TrainedModel,
    specification: Specification,
    request: DesignRequest,
    trials: Trials,
    other_fingerprints: Collection[str],
) -> str:
    """Why the mixes no longer follow from the model and the settings, or ""."""
    if proposal.stamp != stamp_of(model):
        return "The model has changed since these mixes were found."
    if isinstance(proposal, Design):
        if not set(proposal.other_fingerprints) <= set(other_fingerprints):
            return "The results of another test have changed since these mixes were found."
        same = proposal.specification == specification and proposal.request == request
    else:
        then = what_matters(model, proposal.specification, proposal.request, proposal.trials)
        same = then == what_matters(model, specification, request, trials)
        same &= proposal.trials == trials.replace(volume=proposal.trials.volume)
    if same:
        return ""
    return "The specification or the settings have changed since these mixes were found."


def what_matters(
    model: TrainedModel, specification: Specification, request: DesignRequest, trials: Trials
) -> tuple[Specification, DesignRequest]:
    """What has a part in choosing the next tests: the limits on the recipe, and the age of the model's own test.

    Its limit, and what is kept down, have one only if the tests are to meet the limit with less.
    """
    kept = [each for each in specification.requirements if not each.about.is_test]
    own = own_limit(model, specification)
    if trials.goal == "leaner":
        kept += [own.requirement.replace(scatter=None)] if own else []
        return Specification(requirements=tuple(kept)), request
    request = request.replace(aims=request.aims.replace(objective=Aims().objective))
    if own and own.time is not None and (time := model.table.time_input):
        request = request.replace(ranges={time.header: Range(low=own.time, high=own.time)} | request.ranges)
    return Specification(requirements=tuple(kept)), request
