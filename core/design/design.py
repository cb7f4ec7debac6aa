"""Which mixes to cast to meet a limit. The window and the command line both come here."""

from functools import partial

import numpy as np

from core.common.errors import InputError
from core.common.monitor import SILENT, Monitor
from core.common.records import Floats
from core.concrete.meanings import STRENGTH
from core.data.grouping import LEAST_MIXES
from core.design.assumptions import DesignBasis, StrengthBasis
from core.design.forecast import Forecast, Forecaster
from core.design.practice import dryness_premium
from core.design.proposal import Design, MixFigures, proposal_fields
from core.design.request import DesignRequest, Objective
from core.design.search import Archive, distinct_mixes, search
from core.design.space import DesignSpace
from core.design.strength import StrengthCheck
from core.design.tested import keeps_to_wishes, tested_mixes
from core.prediction.limits import Limit, LimitCheck
from core.training.folds import is_too_few_to_test
from core.training.model_set import ModelSet
from core.training.scope import Doubt

UNKNOWN_STRENGTH_SHORTFALL = 1.0
"""That of a mix outside the strength model's range: as if it had no strength."""
MOST_FRONT_POINTS = 80


class _Requirements:
    """The limit and, if one is asked for, the least strength, each held at the confidence asked for."""

    def __init__(
        self, space: DesignSpace, models: ModelSet, limit: Limit, request: DesignRequest, monitor: Monitor
    ) -> None:
        aims = request.aims
        confidence = aims.confidence / 100
        self.limit_check = LimitCheck(models.target, _at_searched_age(limit, space), monitor)
        self.forecaster = Forecaster(self.limit_check, space.batching.study, confidence, monitor)
        self.strength: StrengthCheck | None = None
        if aims.strength is None:
            return
        strength_model = models.of_test(STRENGTH)
        if strength_model is None:
            words = (
                "The model has not learnt strength, so a least strength cannot be held. Train again, with strengths."
            )
            raise InputError(words, "strength")
        self.strength = StrengthCheck(strength_model, space.batching, aims)
        quiet = monitor.quiet
        self._strength_forecaster = Forecaster(self.strength.limit_check, self.strength.study, confidence, quiet)

    def strength_forecast(self, X: Floats) -> Forecast:
        if self.strength is None:
            return Forecast.unknown(len(X))
        return self._strength_forecaster.forecast(self.strength.rows(X))

    def shortfalls(self, X: Floats) -> tuple[Floats, Floats]:
        """By what share each mix misses the limit, and the least strength. Negative is a margin."""
        shortfall = self.forecaster.shortfall(self.forecaster.forecast(X).bound)
        if self.strength is None:
            return shortfall, np.zeros(len(X))
        strength_shortfall = self._strength_forecaster.shortfall(self.strength_forecast(X).bound)
        return shortfall, np.where(self.strength.covers(X), strength_shortfall, UNKNOWN_STRENGTH_SHORTFALL)


def design(models: ModelSet, limit: Limit, request: DesignRequest, monitor: Monitor = SILENT) -> Design:
    """The limit is on the target's result. A model of strength is used only if the request asks for a least one."""
    model = models.target
    if not model.summary and is_too_few_to_test(model.table):
        raise InputError(
            f"Design searches among mixes like those tested, which takes at least {LEAST_MIXES}. Until then, try mixes "
            "on the Predict tab, or ask for the next tests."
        )
    objective = request.aims.objective
    space = DesignSpace(model, request, limit.age)
    requirements = _Requirements(space, models, limit, request, monitor.part(0, 0.1))
    limit_check = requirements.limit_check
    strength_check = requirements.strength

    rng = np.random.default_rng(request.aims.seed)
    ranked_by = partial(_ranking_burden, space, objective)
    archive, curve = search(space, ranked_by, requirements.shortfalls, rng, monitor.part(0.1, 1))
    chosen = distinct_mixes(space, archive)
    X = archive.X[chosen]
    met = bool(archive.miss[chosen[0]] == 0)
    if strength_check and not strength_check.covers(X[:1])[0]:
        raise InputError("Strength cannot be checked: none of these mixes is like those tested for it.", "strength")

    forecast = requirements.forecaster.forecast(X)
    strength = requirements.strength_forecast(X)
    tested, result_counts = tested_mixes(space)
    best = _best_tested(space, requirements, tested, objective)
    basis = DesignBasis(
        limit=limit_check.limit,
        time=model.table.time_input,
        learned_scatter=limit_check.learned_scatter,
        model_is_tested=model.calibration is not None,
        every_result_meets=bool(limit_check.meets(model.table.y).all()),
        doubt=Doubt(forecast.doubts.max()),
        is_calibrated=forecast.has_chances,
        is_borrowed=model.has_borrowed_widths,
        strength=StrengthBasis.of(strength_check) if strength_check else None,
        claims_strength=strength.has_chances,
        best_tested_results=0 if best is None else int(result_counts[best]),
    )
    stem = "Design" if met else "Nearest"
    names = [f"{stem} {place}" for place in range(1, len(X) + 1)]
    return Design(
        **proposal_fields(space, limit, request, MixFigures.of(space.batching, names, X, forecast.value)),
        basis=basis,
        met=met,
        bound=forecast.bound,
        chance=np.full(len(X), np.nan) if space.guessed else forecast.chance,
        strength=strength.value,
        strength_bound=strength.bound,
        strength_target=strength_check.limit_check.target if strength_check else None,
        strength_fingerprint=strength_check.model.table.fingerprint if strength_check else "",
        front=_pareto_front(space, archive, limit_check, objective),
        curve=curve,
        tested=tested,
        best_tested=best,
    )


def _at_searched_age(limit: Limit, space: DesignSpace) -> Limit:
    """With no age of its own, the limit is at the one at which the search holds the mixes."""
    time = space.model.table.time_column
    if time is None or np.isnan(space.bounds[time].low):
        return limit
    return limit.replace(age=space.bounds[time].low or None)


def _ranking_burden(space: DesignSpace, objective: Objective, X: Floats) -> Floats:
    return space.batching.burden(objective, X) * dryness_premium(space.batching, X)


def _best_tested(
    space: DesignSpace, requirements: _Requirements, tested: MixFigures, objective: Objective
) -> int | None:
    """The leanest that passes, or else the nearest to passing, of those that keep to the rest of the request."""
    eligible = keeps_to_wishes(space, tested.X)
    if requirements.strength and eligible.any():
        eligible &= requirements.strength.limit_check.meets(requirements.strength_forecast(tested.X).value)
    rows = np.flatnonzero(eligible)
    if not rows.size:
        return None
    limit_check = requirements.limit_check
    miss = np.where(limit_check.meets(tested.result), 0, limit_check.sign * (tested.result - limit_check.value))
    return int(rows[np.lexsort([tested.burden(objective)[rows], miss[rows]])[0]])


def _pareto_front(space: DesignSpace, archive: Archive, limit_check: LimitCheck, objective: Objective) -> Floats:
    """A row for each of its points, evenly thinned: the CO₂ or cost, and the result at the confidence asked for."""
    front = archive.front()
    places = np.linspace(0, len(front) - 1, min(len(front), MOST_FRONT_POINTS)).round().astype(int)
    front = front[np.unique(places)]
    bound = limit_check.value * (1 + limit_check.sign * archive.shortfall[front])
    return np.column_stack([space.batching.burden(objective, archive.X[front]), bound])
