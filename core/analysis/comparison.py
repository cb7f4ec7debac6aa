"""Which model is best, and whether the difference is more than noise.

Absolute held-out errors are paired by mix, or by study where studies were left out: five folds are too few for a rank
test, and the rows of one mix are not independent.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.common.records import Floats, Ints
from core.training.estimates import HeldOut
from core.training.fitting import fit_fold
from core.training.folds import make_folds
from core.training.outside import OutsidePredictions
from core.training.plan import TrainingPlan
from core.training.trained import TrainedModel

SIGNIFICANCE = 0.05
RESAMPLES = 2000
CONTROLS = ("none", "random")
IMPROVES_ON = {"mwoa": "woa", "cfa": "fa"}
"""Each paper's own optimiser, and the one that it claims to beat."""


@dataclass(frozen=True, eq=False)
class Contender:
    """A model, somebody else's predictions or a baseline, on the held-out rows that all entries share."""

    name: str
    held_out: HeldOut
    model: TrainedModel | None = None

    @property
    def mae(self) -> float:
        return self.held_out.scores.mae


@dataclass(frozen=True, eq=False)
class Contrast:
    """`gain` is how much lower the first's MAE is than the second's, with its 95% bootstrap interval.

    `p` is from Wilcoxon's signed-rank test, Holm-corrected over all the contrasts made.
    """

    first: Contender
    second: Contender
    gain: float
    low: float
    high: float
    p: float

    @property
    def is_clear(self) -> bool:
        return self.p < SIGNIFICANCE and self.low > 0

    @property
    def is_clear_loss(self) -> bool:
        return self.p < SIGNIFICANCE and self.high < 0

    @property
    def finding(self) -> str:
        if self.is_clear:
            return "better, by more than noise"
        return "worse, by more than noise" if self.is_clear_loss else "no clear difference"


@dataclass(frozen=True, eq=False)
class Comparison:
    """`ranked` is best first, by held-out MAE, and `mean_ranks` follows it. `unit` is what errors were paired by."""

    ranked: list[Contender]
    mean: Contender
    linear: Contender
    unit: str
    pairs: int
    mean_ranks: Floats
    friedman_p: float | None
    contrasts: list[Contrast]

    def contrast(self, first: Contender, second: Contender) -> Contrast | None:
        return next((c for c in self.contrasts if c.first is first and c.second is second), None)

    def against(self, entry: Contender, optimizer: str) -> Contrast | None:
        """The entry against the same model with another optimiser, if that was in the run."""
        other = _with_optimizer(entry, optimizer, self.ranked)
        return self.contrast(entry, other) if other else None


def best_of(models: Sequence[TrainedModel]) -> int:
    """The place of the model with the lowest held-out MAE."""
    trials = [model.deciding_trial for model in models]
    return int(np.argmin([trial.held_out.scores.mae if trial else np.inf for trial in trials]))


def safest_of(models: Sequence[TrainedModel]) -> int:
    """The place of the model to use: Auto, unless the best one's lead over it is more than noise.

    Among several models on a small table, the lowest error is often luck.
    """
    best = best_of(models)
    plans = [(model.plan.model, model.plan.inputs) for model in models]
    if ("auto", ()) not in plans or plans[best] == ("auto", ()) or not (comparison := compare(models)):
        return best
    auto = plans.index(("auto", ()))
    entries = {entry.name: entry for entry in comparison.ranked}
    contrast = comparison.contrast(entries[models[best].name], entries[models[auto].name])
    return best if contrast and contrast.is_clear else auto


def _pairing(model: TrainedModel, held_out: HeldOut) -> Ints:
    """For each held-out row, a number from 0 for its mix, or for its study where studies were left out."""
    codes = model.table.study[held_out.rows] if model.deciding_case == "study" else held_out.mix
    return np.unique(codes, return_inverse=True)[1]


def compare(models: Sequence[TrainedModel], outside: OutsidePredictions | None = None) -> Comparison | None:
    """The models must come from one run, so that they share their folds. None if they were not tested."""
    from scipy.stats import friedmanchisquare, rankdata

    entries = [Contender(model.name, trial.held_out, model) for model in models if (trial := model.deciding_trial)]
    if not entries:
        return None
    widest = max(models, key=lambda model: len(model.table.inputs))
    shared = entries[0].held_out
    if outside:
        entries.append(Contender(outside.name, shared.replace(value=outside.values[shared.rows])))
    ranked = sorted(entries, key=lambda entry: entry.mae)
    mean, linear = _baselines(widest, shared)
    linear = next((e for e in ranked if e.model and e.model.plan.model == "linear" and not e.model.plan.inputs), linear)
    by_study = widest.deciding_case == "study"
    group = _pairing(widest, shared)
    errors = np.array([_totals(entry.held_out, group) for entry in ranked])
    differ = len(ranked) > 2 and np.ptp(errors, axis=0).any()
    return Comparison(
        ranked=ranked,
        mean=mean,
        linear=linear,
        unit="study" if by_study else "mix",
        pairs=errors.shape[1],
        mean_ranks=rankdata(errors, axis=0).mean(axis=1),
        friedman_p=float(friedmanchisquare(*errors).pvalue) if differ else None,
        contrasts=contrasts_of(_pairs(ranked, mean, linear), group),
    )


def holm(p_values: Floats) -> Floats:
    """Holm's correction: the k-th smallest of m values is multiplied by m - k + 1, and they are kept in order."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)


def _baselines(model: TrainedModel, shared: HeldOut) -> tuple[Contender, Contender]:
    """The mean of the training results, and linear regression, on the model's own folds."""
    plan = TrainingPlan(model="linear", validation=model.plan.validation)
    means, lines = np.full((2, len(shared.rows)), model.table.y.mean())
    for fold in make_folds(model.table, plan.validation, model.origin.own_study):
        mine = shared.fold == fold.number
        if fold.case == model.deciding_case and mine.any() and (line := fit_fold(model.table, plan, fold).held_out):
            means[mine] = model.table.y[fold.train].mean()
            lines[mine] = line.value
    return Contender("the mean", shared.replace(value=means)), Contender(
        "linear regression", shared.replace(value=lines)
    )


def _with_optimizer(entry: Contender, optimizer: str | None, entries: Sequence[Contender]) -> Contender | None:
    if entry.model is None or entry.model.plan.optimizer in ("none", optimizer):
        return None
    wanted = (entry.model.plan.model, entry.model.plan.inputs, optimizer)
    for other in entries:
        if other.model and (other.model.plan.model, other.model.plan.inputs, other.model.plan.optimizer) == wanted:
            return other
    return None


def _pairs(ranked: list[Contender], mean: Contender, linear: Contender) -> list[tuple[Contender, Contender]]:
    pairs = [(ranked[0], other) for other in ranked[1:]]
    for entry in ranked:
        original = IMPROVES_ON.get(entry.model.plan.optimizer) if entry.model else None
        for optimizer in (*CONTROLS, original):
            if other := _with_optimizer(entry, optimizer, ranked):
                pairs.append((entry, other))
    pairs += [(ranked[0], baseline) for baseline in (linear, mean) if baseline is not ranked[0]]
    return list(dict.fromkeys(pairs))


def _totals(held_out: HeldOut, group: Ints) -> Floats:
    return np.bincount(group, np.abs(held_out.value - held_out.measured))


def contrasts_of(pairs: list[tuple[Contender, Contender]], group: Ints) -> list[Contrast]:
    """`group` numbers, from 0, the mix or study of each held-out row."""
    from scipy.stats import wilcoxon

    sizes = np.bincount(group)
    gains = np.array([_totals(second.held_out, group) - _totals(first.held_out, group) for first, second in pairs])
    rng = np.random.default_rng(0)
    resampled = []
    for _ in range(RESAMPLES // 100):
        weights = rng.multinomial(len(sizes), np.full(len(sizes), 1 / len(sizes)), 100)
        resampled.append(weights @ gains.T / (weights @ sizes)[:, None])
    lows, highs = np.quantile(np.concatenate(resampled), [0.025, 0.975], axis=0)
    contrasts = [
        Contrast(*pair, gain.sum() / sizes.sum(), low, high, wilcoxon(gain / sizes).pvalue if gain.any() else 1.0)
        for pair, gain, low, high in zip(pairs, gains, lows, highs, strict=True)
    ]
    corrected = holm(np.array([contrast.p for contrast in contrasts]))
    return [replace(contrast, p=float(p)) for contrast, p in zip(contrasts, corrected, strict=True)]
