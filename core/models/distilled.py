"""A network that imitates Auto, for files that must hold no tested row.

Auto is fitted to the tests and then asked about thousands of made-up mixes. The network learns from those answers
alone, so its weights are not a sum over the tested rows. See Buciluă, Caruana and Niculescu-Mizil, "Model compression",
KDD 2006.
"""

from dataclasses import replace
from typing import Literal

import numpy as np

from core.common.monitor import Monitor
from core.common.records import Floats, Ints
from core.concrete.composition import Composition
from core.data.mixes import UNKNOWN_STUDY
from core.models.auto import Auto
from core.models.base import Fitting, Regressor
from core.models.elm import ElmFit
from core.models.gaussian_process.training import in_order
from core.models.inputs.derived import concrete_terms, softened
from core.models.inputs.features import Features
from core.models.inputs.target import TargetScale
from core.models.parts.evidence import Variances, read_out
from core.models.parts.network import random_layer, with_ones
from core.models.parts.scaled_rows import ScaledRows
from core.models.parts.trend import Trend

MADE_UP_ROWS = 6000
NEURONS = 300
BLEND = (-0.2, 0.6)
"""How far a made-up mix may lie from one tested mix towards another. Most lie near the first."""
JITTER_SD = 0.35
"""In standard deviations of each input."""
PRIOR = Variances(hidden=1.0, line=1000.0, study=100.0, study_slopes=10.0, mix=0.0)
"""Wide, since Auto's answers have no scatter."""


class DistilledFit(ElmFit):
    kind: Literal["distilled"] = "distilled"  # type: ignore[assignment]


class Distilled(Regressor):
    """It has no settings."""

    Fit = DistilledFit

    def _fit(self, fitting: Fitting) -> DistilledFit:
        fitting = in_order(fitting)
        monitor = fitting.monitor
        auto = Auto(random_state=self.random_state)
        teacher = auto.learn(fitting.X, fitting.y, fitting.context, monitor.part(0, 0.8)).fitted_
        X, study = _made_up_rows(fitting)
        answers = teacher.predict(X, study)
        monitor.progress(0.9)

        terms = softened(concrete_terms(Composition(fitting.context.inputs, fitting.X), fitting.X), fitting.X)
        # An offset is half a mean dose, and in an evenly planned series the mean doses are a tested mix.
        terms = [term.replace(offset=float(f"{term.offset:.1g}")) for term in terms]
        features = Features.learn(terms, fitting.X)
        target = TargetScale.learn(fitting.y)
        context = replace(fitting.context, mix=np.arange(len(X)), study=study)
        problem = ScaledRows.scaled(replace(fitting, X=X, y=answers, context=context), features, target)
        layer = random_layer(problem.width, NEURONS, fitting.rng)
        output, trend = _read_out(problem, layer, monitor)
        layer[:, :-1] *= _relevance(problem, layer, output)
        output, trend = _read_out(problem, layer, monitor)
        monitor.progress(1.0)
        # tanh(x) = 2 sigmoid(2x) - 1
        return DistilledFit(
            features=features,
            target=target,
            weights=2 * layer[:, :-1].T,
            biases=2 * layer[:, -1],
            output=2 * output,
            trend=trend.replace(intercept=trend.intercept - output.sum()),
        )


def _read_out(problem: ScaledRows, layer: Floats, monitor: Monitor) -> tuple[Floats, Trend]:
    return read_out(problem, np.tanh(layer @ with_ones(problem.Z)).T, PRIOR, monitor)


def _relevance(problem: ScaledRows, layer: Floats, output: Floats) -> Floats:
    """A gain for each term, from the variance of the network's slope along it. Their mean square is 1."""
    activations = np.tanh(layer @ with_ones(problem.Z)).T
    slopes = ((1 - activations**2) * output) @ layer[:, :-1]
    bend = slopes.var(axis=0) + 1e-18
    return bend * np.sqrt(problem.width) / np.linalg.norm(bend)


def _made_up_rows(fitting: Fitting) -> tuple[Floats, Ints]:
    """Blends of two tested rows, shaken a little and kept within each input's range, and a study for each."""
    tested = fitting.X
    rng = fitting.rng
    first, second = rng.integers(len(tested), size=(2, MADE_UP_ROWS))
    towards = np.nan_to_num(tested[second] - tested[first])
    blend = rng.uniform(*BLEND, size=(MADE_UP_ROWS, 1)) * rng.uniform(0, 1, size=(MADE_UP_ROWS, 1))
    X = tested[first] + blend * towards
    for column, spec in enumerate(fitting.context.inputs):
        known = tested[~np.isnan(tested[:, column]), column]
        if not known.size:
            continue
        if spec.is_category or spec.group == "condition":
            donor = np.where(rng.random(MADE_UP_ROWS) < 0.3, second, first)
            X[:, column] = tested[donor, column]
        if not spec.is_category:
            # A mix without an ingredient stays without it.
            jitter = JITTER_SD * known.std() * rng.standard_normal(MADE_UP_ROWS) * (X[:, column] != 0)
            X[:, column] = np.clip(X[:, column] + jitter, known.min(), known.max())
    return X, _studies_for(fitting.context.study, first, rng)


def _studies_for(study: Ints, first: Ints, rng: np.random.Generator) -> Ints:
    """A third of the rows each for the mix's own laboratory, for any laboratory, and for a new one."""
    if not np.ptp(study):
        return study[first]
    choices = [study[first], rng.choice(np.unique(study), len(first)), np.full(len(first), UNKNOWN_STUDY)]
    return np.choose(rng.integers(len(choices), size=len(first)), choices)
