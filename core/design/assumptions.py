"""What a search assumed, as facts. They are saved with its mixes, and `wording` puts them into words."""

from typing import Literal, Self

from core.common.records import Floats, Record
from core.concrete.columns import ColumnSpec
from core.concrete.composition import Assumption
from core.design.batching import Batching
from core.design.bounds import Kind
from core.design.practice import Departure, departures
from core.design.request import DesignRequest
from core.design.space import DesignSpace
from core.prediction.findings import Finding
from core.prediction.limits import LimitCheck


class RangeUsed(Record):
    """A `Bound` as the search kept to it, rounded as it is shown."""

    key: str
    kind: Kind
    column: int | None
    low: float
    high: float
    asked: bool


class MaterialUsed(Record):
    """`figures` are by the fields of `Material`. `gravity` says where the specific gravity is from."""

    meaning: str | None
    figures: dict[str, float]
    gravity: Literal["usual", "each mix", "fitted"]


class Assumptions(Record):
    """
    Attributes
    ----------
    laboratory
        The one that will test the mixes: its name, "" for one with no tests in the data, or None if none is named.
    air
        In percent, or None for each mix's own.
    litres_out
        How far a mix may be from a cubic metre, or None if its volume is unchecked.
    materials
        One for each ingredient.
    unweighed
        The headers of the ingredients from which no mass follows.
    guessed
        The headers of the inputs that the search filled in, though they may be measurements.
    """

    data_fingerprint: str
    laboratory: str | None
    needs_binder: bool
    ranges: tuple[RangeUsed, ...]
    air: float | None
    litres_out: float | None
    has_aggregate: bool
    materials: tuple[MaterialUsed, ...]
    composition: tuple[Assumption, ...]
    unweighed: tuple[str, ...]
    guessed: tuple[str, ...]
    departures: tuple[Departure, ...]

    @classmethod
    def of(cls, space: DesignSpace, request: DesignRequest, X: Floats) -> Self:
        """Those behind the proposed mixes `X`."""
        batching = space.batching
        composition = batching.composition
        table = batching.table
        laboratory = None
        if table.studies:
            if batching.study >= 0:
                laboratory = table.studies[batching.study]
            else:
                laboratory = ""
        ranges = []
        for bound in space.bounds:
            if bound.kind == "specification" or (bound.kind == "proportion" and bound.key not in request.ranges):
                continue
            low = bound.shown(bound.low)
            high = bound.shown(bound.high)
            ranges.append(
                RangeUsed(key=bound.key, kind=bound.kind, column=bound.column, low=low, high=high, asked=bound.asked)
            )
        return cls(
            data_fingerprint=space.model.data_fingerprint,
            laboratory=laboratory,
            needs_binder=composition.needs_binder,
            ranges=tuple(ranges),
            air=batching.air,
            litres_out=space.repair.litres_out if batching.fills else None,
            has_aggregate=bool(batching.aggregate.any()),
            materials=tuple(_material_used(batching, place) for place in composition.having()),
            composition=tuple(each for each in Assumption if each in composition.assumptions),
            unweighed=tuple(table.inputs[column].header for column in composition.unweighed),
            guessed=tuple(space.guessed),
            departures=tuple(departures(batching, X)),
        )


def _material_used(batching: Batching, place: int) -> MaterialUsed:
    material = MaterialUsed(
        meaning=batching.composition.ingredients[place].meaning,
        figures={name: float(values[place]) for name, values in batching.figures.items()},
        gravity="usual",
    )
    if batching.weighed_by_density[place]:
        return material.replace(gravity="each mix")
    if batching.fitted[place]:
        return material.replace(gravity="fitted")
    return material


class OtherTest(Record):
    """The model that held a requirement on another test, and its held-out MAE.

    `unset` are the headers of its inputs that the mixes do not give.
    """

    result: ColumnSpec
    model_name: str
    results: int
    error: float | None
    unset: tuple[str, ...]

    @classmethod
    def of(cls, check: LimitCheck) -> Self:
        table = check.test.table
        trial = check.test.main_trial
        return cls(
            result=table.target,
            model_name=check.test.name,
            results=len(table),
            error=trial.held_out.scores.mae if trial else None,
            unset=tuple(table.inputs[column].header for column in check.translation.unset),
        )


class DesignBasis(Record):
    """What a design's verdict rests on. `best_tested` has what the best tested mix measured in the model's own test."""

    model_is_tested: bool
    every_result_meets: bool
    is_borrowed: bool
    other_tests: tuple[OtherTest, ...]
    best_tested: Finding | None


class BatchBasis(Record):
    """`together` is the whole batch's share of the variance removed, or its chance to beat the best, or None."""

    together: float | None
    in_range: bool
    is_uncalibrated: bool
