"""Which mixes to test next: a varied batch that would teach the model most, or is likeliest to beat the best so far."""

import re
from functools import partial

import numpy as np

from core.common.errors import InputError
from core.common.monitor import SILENT, Monitor
from core.common.records import Floats, Ints
from core.concrete.classes import higher_is_better
from core.data.table import InputRows
from core.design.assumptions import BatchBasis
from core.design.batching import Batching
from core.design.picking import Picks, Posterior, most_expected_improvement, most_variance_removed
from core.design.proposal import Batch, MixFigures, proposal_fields, what_matters
from core.design.request import DesignRequest, Trials
from core.design.space import DesignSpace, unique_rows
from core.design.tested import keeps_to_wishes, tested_mixes
from core.models.gaussian_process.fit import GaussianProcessFit
from core.prediction.limits import LimitCheck
from core.prediction.predictions import predict
from core.prediction.processes import process_of
from core.prediction.specification import Specification
from core.prediction.verdicts import SpecificationCheck
from core.training.folds import is_too_few_to_test
from core.training.model_set import ModelSet
from core.training.trained import TrainedModel

CANDIDATES = 700
MOST_RIVALS = 150
ROUNDS = 5
HOPEFULS = 60


def next_tests(
    model: TrainedModel,
    specification: Specification,
    request: DesignRequest,
    trials: Trials,
    taken_names: tuple[str, ...] = (),
    monitor: Monitor = SILENT,
) -> Batch:
    """The user's ranges may go beyond what was tested. `taken_names` are those of other rows than the model's."""
    if not model.summary and is_too_few_to_test(model.table) and not request.ranges:
        raise InputError("So few tested mixes span almost nothing: give the ranges of the amounts that you would vary.")
    note = specification.note
    specification, request = what_matters(model, specification, request, trials)
    batching = Batching(model, request)
    check = SpecificationCheck(ModelSet(model), specification, monitor, batching.composition)
    limit = check.of_target
    if trials.goal == "leaner" and limit is None:
        raise InputError(f"Give the specification a limit on “{model.table.target.header}”.", "specification")
    space = DesignSpace(model, batching, request, limit.time if limit else None, check.recipes, beyond_tests=True)
    rng = np.random.default_rng(request.aims.seed)
    process = process_of(model, monitor.part(0, 0.4))
    tested, _ = tested_mixes(space)
    X = space.start(CANDIDATES, rng, monitor)
    monitor.progress(0.5)
    if trials.goal == "learn":
        posterior = Posterior.of(process, X, np.full(len(X), batching.study))
        picks = most_variance_removed(posterior, space.weighted(X), trials.count)
    else:
        goal = _Goal(space, process, limit, request, trials)
        X = goal.with_hopeful_offspring(X, rng, monitor.part(0.5, 0.8))
        is_tested = (np.nan_to_num(X)[:, None] == np.nan_to_num(goal.rivals(tested))).all(axis=2).any(axis=1)
        if not is_tested.all():
            X = X[~is_tested]
        picks = goal.pick(X, tested, rng)
    monitor.progress(0.9)
    X = X[picks.rows]
    found = predict(model, InputRows(X, np.full(len(X), batching.study), {}, {}))
    mixes = MixFigures.of(batching, _names((*model.table.row_names, *taken_names), len(X)), X, found.value)
    is_calibrated = bool(found.distribution and found.distribution.calibrated.all())
    gives_chances = is_calibrated and not space.guessed and not found.doubts.any()
    has_worth = gives_chances or trials.goal == "learn"
    basis = BatchBasis(
        together=picks.together if has_worth else None,
        in_range=bool(found.in_range.all()),
        is_uncalibrated=found.distribution is not None and not is_calibrated,
    )
    return Batch(
        **proposal_fields(space, specification.replace(note=note), limit, request, mixes),
        basis=basis,
        trials=trials,
        lower=found.lower,
        upper=found.upper,
        worth=picks.worth if has_worth else np.full(len(X), np.nan),
        tested=tested,
    )


class _Goal:
    """Beating the best so far: in its result, or in the CO₂ or cost at which it meets the limit."""

    def __init__(
        self,
        space: DesignSpace,
        process: GaussianProcessFit,
        limit: LimitCheck | None,
        request: DesignRequest,
        trials: Trials,
    ) -> None:
        self._space = space
        self._process = process
        self._count = trials.count
        if higher_is_better(space.model.table.target.meaning):
            self._sign = -1
        else:
            self._sign = 1
        self._limit_check = limit
        self._burden = partial(space.batching.burden, request.aims.objective)

    def with_hopeful_offspring(self, X: Floats, rng: np.random.Generator, monitor: Monitor) -> Floats:
        """The candidates, with more of them bred from the most hopeful."""
        for step in range(ROUNDS):
            hopeful = X[np.argsort(-self.hope(X))[:HOPEFULS]]
            children = self._space.breed(hopeful[rng.integers(len(hopeful), size=2 * HOPEFULS)], X, rng)
            X = unique_rows(np.vstack([X, children]))
            monitor.progress(step / ROUNDS)
        return X

    def hope(self, X: Floats) -> Floats:
        """A quick ranking, to breed more candidates where the picks will be."""
        study = self._study(X)
        hoped = self._process.predict(X, study) - self._sign * 0.5 * self._process.spread(X, study)
        if self._limit_check is None:
            return -self._sign * hoped
        burden = self._burden(X)
        return -np.where(self._limit_check.meets(hoped), burden, burden.max() + np.abs(hoped - self._limit_check.limit))

    def rivals(self, tested: MixFigures) -> Floats:
        """The best of the tested mixes that keep to the user's ranges, under the conditions of the new tests."""
        X = tested.X[keeps_to_wishes(self._space, tested.X)]
        return X[np.argsort(-self.hope(X))[:MOST_RIVALS]] if len(X) else X

    def pick(self, X: Floats, tested: MixFigures, rng: np.random.Generator) -> Picks:
        """Rivals are judged by what they are believed to be and not by one result, which may have been luck."""
        both = np.vstack([X, self.rivals(tested)])
        draws = Posterior.of(self._process, both, self._study(both)).draws(rng)
        if self._limit_check is None:
            merit = -self._sign * draws
        else:
            burden = self._burden(both)
            merit = (1.05 * burden.max() - burden) * self._limit_check.meets(self._process.target.inverse(draws))
        if len(both) > len(X):
            best = merit[:, len(X) :].max(axis=1)
        else:
            best = np.median(merit[:, : len(X)], axis=1)
        picks = most_expected_improvement(merit[:, : len(X)], best, self._space.weighted(X), self._count)
        if self._limit_check and not picks.together:
            raise InputError("No mix in these ranges is likely to meet the limit with less than the best tested mix.")
        return picks

    def _study(self, X: Floats) -> Ints:
        return np.full(len(X), self._space.batching.study)


def _names(taken: tuple[str, ...], wanted: int) -> list[str]:
    """Numbered on from the trials that the data already holds."""
    last = max((int(found[1]) for name in taken if (found := re.fullmatch(r"Trial (\d{1,6})", name))), default=0)
    return [f"Trial {last + place + 1}" for place in range(wanted)]
