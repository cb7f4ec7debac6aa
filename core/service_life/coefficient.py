"""A concrete's coefficient with its uncertainty, from test results or from a prediction."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from core.common.errors import InputError
from core.common.formatting import number, percent
from core.common.records import Floats
from core.concrete.columns import ColumnSpec
from core.concrete.composition import Assumption, Composition, stated
from core.concrete.terms import Term
from core.concrete.units import convert, quantity
from core.importing.stated_methods import STEADY_STATE, is_non_steady_state, is_steady_state
from core.importing.wording import tokens
from core.prediction.compliance import DOUBT_WORDS
from core.prediction.predictions import Predictions
from core.service_life.common_settings import (
    COEFFICIENT_UNIT,
    NO_CONVERSION,
    NOT_STEADY_STATE,
    PLAUSIBLE_COEFFICIENTS,
    Structure,
)
from core.service_life.inputs import Values
from core.training.scope import Doubt
from core.training.trained import TrainedModel

TESTS = {"migration_coefficient": "migration", "diffusion_coefficient": "bulk", "chloride_coefficient": None}
"""The test behind each kind of result that is a coefficient; None if the data does not say."""
LIFE_365_ADDITIONS = ("silica_fume", "fly_ash", "slag")


def gives_only_proportions(model: TrainedModel) -> bool:
    """Whether its result is no coefficient at all, so that a mix of it can give only what it is made of."""
    return model.table.target.meaning not in (*TESTS, STEADY_STATE)


def stated_test(target: ColumnSpec) -> str | None:
    """The test that its header names. A bare "migration coefficient" may be a steady-state one, so it names none."""
    test = TESTS.get(target.meaning or "")
    if test == "migration" and not is_non_steady_state(tokens(target.header)):
        return None
    return test


def generator(seed: int, variable: str) -> np.random.Generator:
    """Each variable has its own stream, so that changing one leaves the draws of the others as they were."""
    return np.random.default_rng([seed, zlib.crc32(variable.encode())])


@dataclass(frozen=True, eq=False)
class Coefficient:
    """In 10⁻¹² m²/s. `basis` says where it came from and how much it varies."""

    value: float
    samples: Floats
    basis: str


def measured(results: Sequence[float], least_variation: float, structure: Structure, source: str = "") -> Coefficient:
    """Normal and positive. Replicates that scatter more than `least_variation` give their own `s √(1 + 1/n)`."""
    mean = float(np.mean(results))
    count = len(results)
    if count > 1:
        own = float(np.std(results, ddof=1)) * (1 + 1 / count) ** 0.5 / mean
    else:
        own = 0.0
    variation = max(own, least_variation)
    rng = generator(structure.seed, "coefficient")
    samples = rng.normal(mean, variation * mean, structure.samples)
    while (impossible := np.flatnonzero(samples <= 0)).size:
        samples[impossible] = rng.normal(mean, variation * mean, impossible.size)
    source = source or (f"mean of {count} results" if count > 1 else "one result")
    return Coefficient(mean, samples, f"{source}; CoV {percent(variation)}")


@dataclass(frozen=True, eq=False)
class PredictedMix:
    """`prediction` has one row."""

    model: TrainedModel
    prediction: Predictions

    def check_proportions(self) -> None:
        if faults := self.prediction.rows.faults:
            raise InputError(f"The mix cannot be used. {faults[0]}", "mix")
        if self.prediction.doubts[0] == Doubt.CANNOT_BE_MADE:
            raise InputError(self.prediction.notes[0], "mix")

    def proportions(self) -> Values:
        """What Life-365 estimates a coefficient from. An addition with no column is taken to be absent."""
        row = self.prediction.rows.X[:1]
        composition = Composition(self.model.table.inputs, row)
        found: Values = {"test": "proportions"}
        found |= {name: value for name, value in self.facts().items() if name == "water_binder"}
        for name in LIFE_365_ADDITIONS:
            places = composition.having(name)
            if (share := _value(composition.share(places), row, 100) if places else 0.0) is not None:
                found[name] = share
        return found

    def uncounted_ingredients(self) -> list[str]:
        """Those of the mix that Life-365's estimate takes no account of."""
        pairs = zip(self.model.table.inputs, self.prediction.rows.X[0].tolist(), strict=True)
        optional = [spec for spec, amount in pairs if amount > 0 and spec.known and spec.known.optional]
        return [
            spec.header for spec in optional if spec.group != "admixture" and spec.meaning not in LIFE_365_ADDITIONS
        ]

    def check(self, accepted_test: str) -> None:
        """Refuse a prediction that the method cannot use."""
        target = self.model.table.target
        value = float(self.prediction.value[0])
        if target.meaning == "charge_passed":
            raise InputError(NO_CONVERSION, "mix")
        if target.meaning == STEADY_STATE or is_steady_state(tokens(self._test_method)):
            raise InputError(NOT_STEADY_STATE, "mix")
        if target.meaning not in TESTS or not target.factor_to(COEFFICIENT_UNIT):
            raise InputError(f"“{target.header}” is not a chloride coefficient in a known unit.", "mix")
        if TESTS[target.meaning] not in (None, accepted_test):
            if accepted_test == "migration":
                kind = "bulk-diffusion"
                other = "Life-365"
            else:
                kind = "migration"
                other = "the fib model"
            raise InputError(f"The model predicts a {kind} coefficient, which is for {other}.", "mix")
        if np.isnan(value):
            raise InputError(f"The mix cannot be predicted. {self.prediction.notes[0]}", "mix")
        if self.prediction.distribution is None:
            raise InputError("The model was not tested, so its error is unknown: train it with validation.", "mix")
        if not PLAUSIBLE_COEFFICIENTS[0] <= value * self._factor <= PLAUSIBLE_COEFFICIENTS[1]:
            raise InputError(f"{quantity(value, target.unit)} is not plausible: check the column's unit.", "mix")
        if doubt := Doubt(self.prediction.doubts[0]):
            message = f"The prediction gives no service life: {DOUBT_WORDS[doubt]}. {self.prediction.notes[0]}"
            raise InputError(message.strip(), "mix")

    def coefficient(self, least_variation: float, structure: Structure) -> Coefficient:
        """A prediction holds the scatter of tests already, so it is widened only up to `least_variation`."""
        distribution = self.prediction.distribution
        value = float(self.prediction.value[0])
        assert distribution is not None
        samples = distribution.sample(generator(structure.seed, "coefficient"), structure.samples)[:, 0]
        own = float(distribution.quantile(ndtr(1))[0] - distribution.quantile(ndtr(-1))[0]) / (2 * value)
        if own < least_variation:
            lacking = np.sqrt(least_variation**2 - own**2)
            samples = samples * generator(structure.seed, "widening").lognormal(0, lacking, structure.samples)
        low, high = (number(float(end[0]) * self._factor) for end in distribution.interval(0.9))
        basis = (
            f"predicted by {self.model.name}, 90% interval {low} to {high}; CoV {percent(max(own, least_variation))}"
        )
        return Coefficient(value * self._factor, samples * self._factor, basis)

    def facts(self) -> Values:
        """The settings that the mix itself gives: its age and time immersed, its w/b and the make-up of its binder."""
        table = self.model.table
        row = self.prediction.rows.X[:1]
        composition = Composition(table.inputs, row)
        found = {name: _value(stated(table.inputs, name, "d"), row) for name in ("age", "exposure")}
        if found["age"] is None and TESTS.get(table.target.meaning or "") == "migration":
            found["age"] = table.target.age
        if Assumption.WATER_CEMENT_IS_WATER_BINDER not in composition.assumptions:
            found["water_binder"] = _value(composition.water_binder, row)
        shares = {}
        for name in ("cement", "fly_ash", "slag"):
            shares[name] = _value(composition.share(composition.having(name)), row, 100)
        cement = shares.pop("cement") or 0
        facts: Values = {name: value for name, value in (found | shares).items() if value is not None}
        for place, spec in enumerate(table.inputs):
            celsius = None
            if spec.meaning == "temperature":
                celsius = convert(float(row[0, place]), spec.unit, "degC")
            # A warmer figure may be that of curing, and taking it for the test's would lengthen the life.
            if celsius is not None and 0 <= celsius < 20:
                facts["test_temperature"] = round(celsius, 1)
        fly_ash = shares["fly_ash"] or 0
        slag = shares["slag"] or 0
        # EN 197-1 lets a cement hold 5% of other constituents; a binder with more is outside the classes.
        if fly_ash >= 20 and cement + fly_ash >= 95:
            facts["binder"] = "fly-ash"
        elif 66 <= slag <= 80 and cement + slag >= 95:
            facts["binder"] = "cem3b"
        elif 0 < cement < 95:
            facts["binder"] = "other"
        return facts

    @property
    def _test_method(self) -> str:
        """What the mix has in the model's column of test methods, or ""."""
        for spec, code in zip(self.model.table.inputs, self.prediction.rows.X[0], strict=True):
            if spec.meaning == "test_method" and spec.categories and code >= 0:
                return spec.categories[int(code)]
        return ""

    @property
    def _factor(self) -> float:
        return self.model.table.target.factor_to(COEFFICIENT_UNIT) or 1.0


def _value(term: Term | None, row: Floats, times: float = 1) -> float | None:
    if term is None or np.isnan(value := term.evaluate(row)[0]):
        return None
    return round(float(value) * times, 2)
