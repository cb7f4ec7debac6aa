"""Which mixes to test next: a varied batch that would teach the model most, or is likeliest to beat the best so far."""

import re

import numpy as np

from core.common.errors import InputError
from core.common.formatting import count, number
from core.common.monitor import SILENT, Monitor
from core.common.records import Floats, Ints
from core.concrete.classes import higher_is_better
from core.data.table import InputRows
from core.decisions.limits import Judge, Limit, chance_in_words
from core.decisions.mixes import account
from core.decisions.mixes.brief import Brief, Trials
from core.decisions.mixes.picking import Beliefs, Picks, most_promising, most_teaching
from core.decisions.mixes.proposal import Batch, Mixes, what_matters
from core.decisions.mixes.space import Space, unique_rows
from core.decisions.process import process_of
from core.models.process.fit import GaussianProcessFit
from core.training.predictions import predict
from core.training.trained import TrainedModel

CANDIDATES, MOST_RIVALS = 700, 150
ROUNDS, HOPEFULS = 5, 60


def next_tests(
    model: TrainedModel,
    limit: Limit,
    brief: Brief,
    trials: Trials,
    taken_names: tuple[str, ...] = (),
    monitor: Monitor = SILENT,
) -> Batch:
    """The user's ranges may go beyond what was tested. `taken_names` are those of other rows than the model's."""
    limit, brief = what_matters(limit, brief, trials)
    space, rng = Space(model, brief, limit.age, beyond_tests=True), np.random.default_rng(brief.aims.seed)
    batching, process = space.batching, process_of(model, monitor.part(0, 0.4))
    tested, _ = account.tested_mixes(space)
    X = space.start(CANDIDATES, rng, monitor)
    monitor.progress(0.5)
    if trials.goal == "learn":
        beliefs = Beliefs.of(process, X, np.full(len(X), batching.study))
        picks = most_teaching(beliefs, space.character(X), trials.count)
    else:
        goal = _Goal(space, process, limit, brief, trials)
        for step in range(ROUNDS):
            hopeful = X[np.argsort(-goal.hope(X))[:HOPEFULS]]
            children = space.breed(hopeful[rng.integers(len(hopeful), size=2 * HOPEFULS)], X, rng)
            X = unique_rows(np.vstack([X, children]))
            monitor.progress(0.5 + 0.3 * step / ROUNDS)
        is_new = ~(np.nan_to_num(X)[:, None] == np.nan_to_num(goal.rivals(tested))).all(axis=2).any(axis=1)
        X = X[is_new] if is_new.any() else X
        picks = goal.pick(X, tested, rng)
    monitor.progress(0.9)
    X = X[picks.rows]
    found = predict(model, InputRows(X, np.full(len(X), batching.study), {}, {}))
    mixes = Mixes.of(batching, _names((*model.table.row_names, *taken_names), len(X)), X, found.value)
    cautions = account.cautions(space, brief, X)
    if not found.in_range.all():
        cautions.insert(0, "Your ranges go beyond what was tested, so these predictions are guesses.")
    if len(X) < trials.count:
        cautions.insert(0, f"Your ranges hold only {count(len(X), 'distinct mix', 'distinct mixes')}.")
    calibrated = bool(found.distribution and found.distribution.calibrated.all())
    if found.distribution and not calibrated:
        cautions.append("The intervals are uncalibrated: too few mixes or studies were tested.")
    has_chance = calibrated and not space.guessed
    return Batch(
        **account.common_parts(space, limit, brief, mixes),
        summary=_summary(picks, trials, brief, has_chance),
        cautions=tuple(cautions),
        assumptions=(*trials.describe()[:2], *account.assumptions(space, brief)),
        trials=trials,
        lower=found.lower,
        upper=found.upper,
        worth=picks.worth if has_chance or trials.goal == "learn" else np.full(len(X), np.nan),
        tested=tested,
    )


class _Goal:
    """Beating the best so far: in its result, or in the CO₂ or cost at which it meets the limit."""

    def __init__(self, space: Space, process: GaussianProcessFit, limit: Limit, brief: Brief, trials: Trials) -> None:
        self._space, self._process, self._count = space, process, trials.count
        self._sign = -1 if higher_is_better(space.model.table.target.meaning) else 1
        self._judge = Judge(space.model, limit) if trials.goal == "leaner" else None
        self._burden = space.batching.co2 if brief.aims.objective == "co2" else space.batching.cost

    def hope(self, X: Floats) -> Floats:
        """A quick ranking, to breed more candidates where the picks will be."""
        study = self._study(X)
        hoped = self._process.predict(X, study) - self._sign * 0.5 * self._process.spread(X, study)
        if self._judge is None:
            return -self._sign * hoped
        burden = self._burden(X)
        return -np.where(self._judge.meets(hoped), burden, burden.max() + np.abs(hoped - self._judge.value))

    def rivals(self, tested: Mixes) -> Floats:
        """The best of the tested mixes that keep to the user's ranges, under the conditions of the new tests."""
        X = tested.X[account.keeps_to_wishes(self._space, tested.X)]
        return X[np.argsort(-self.hope(X))[:MOST_RIVALS]] if len(X) else X

    def pick(self, X: Floats, tested: Mixes, rng: np.random.Generator) -> Picks:
        """Rivals are judged by what they are believed to be and not by one result, which may have been luck."""
        both = np.vstack([X, self.rivals(tested)])
        draws = Beliefs.of(self._process, both, self._study(both)).draws(rng)
        if self._judge is None:
            merit = -self._sign * draws
        else:
            burden = self._burden(both)
            merit = (1.05 * burden.max() - burden) * self._judge.meets(self._process.target.inverse(draws))
        best = merit[:, len(X) :].max(axis=1) if len(both) > len(X) else np.median(merit[:, : len(X)], axis=1)
        picks = most_promising(merit[:, : len(X)], best, self._space.character(X), self._count)
        if self._judge and not picks.together:
            raise InputError("No mix in these ranges is likely to meet the limit with less than the best tested mix.")
        return picks

    def _study(self, X: Floats) -> Ints:
        return np.full(len(X), self._space.batching.study)


def _names(taken: tuple[str, ...], wanted: int) -> list[str]:
    """Numbered on from the trials that the data already holds."""
    last = max((int(found[1]) for name in taken if (found := re.fullmatch(r"Trial (\d{1,6})", name))), default=0)
    return [f"Trial {last + place + 1}" for place in range(wanted)]


def _summary(picks: Picks, trials: Trials, brief: Brief, has_chance: bool) -> str:
    these = "this mix" if len(picks.rows) == 1 else f"these {len(picks.rows)} mixes"
    if trials.goal == "learn":
        share = number(100 * picks.together, 2)
        return f"Testing {these} should remove about {share}% of the model's doubt (its variance) over your ranges."
    less = "CO₂" if brief.aims.objective == "co2" else "cost"
    feat = "give a better result" if trials.goal == "best" else f"meet the limit with less {less}"
    words = f"Of all that keep to your ranges, {these} had the best prospect to {feat} than any tested mix."
    chance = f" The model's rough estimate of the chance that one does is {chance_in_words(picks.together)}."
    return words + chance if has_chance else words
