"""The colour of each method. It is the same in every chart and every run."""

from core.optimizers.registry import OPTIMIZERS
from core.training.plan import TrainingPlan

_UNSEARCHED = {"auto": 0, "gp": 6, "linear": 9, "empirical": 7, "distilled": 5}
# No two methods share a place in the default run, in either paper's study, or in a study of one model's optimisers.
_SEARCHED = {
    "elm": {"none": 10, "woa": 4, "mwoa": 1, "fa": 3, "cfa": 2, "pso": 5, "ga": 8, "random": 11},
    "forest": {"none": 12, "woa": 8, "mwoa": 3, "fa": 4, "cfa": 2, "pso": 5, "ga": 1, "random": 13},
    "elman": {"none": 14, "woa": 6, "mwoa": 5, "fa": 4, "cfa": 2, "pso": 3, "ga": 1, "random": 15},
    "anfis": {"none": 6, "woa": 8, "mwoa": 10, "fa": 4, "cfa": 2, "pso": 3, "ga": 5, "random": 11},
    "boosting": {"none": 14, "woa": 8, "mwoa": 10, "fa": 3, "cfa": 12, "pso": 4, "ga": 5, "random": 11},
    "svr": {"none": 15, "woa": 4, "mwoa": 13, "fa": 3, "cfa": 12, "pso": 8, "ga": 5, "random": 11},
}
_REFIT_SHIFT = 5


def colour_of(plan: TrainingPlan) -> int:
    """A place in the palette. A model or optimiser that is not listed here takes its optimiser's place."""
    by_optimizer = ["none", *OPTIMIZERS].index(plan.optimizer)
    usual = _UNSEARCHED.get(plan.model, by_optimizer)
    colour = _SEARCHED.get(plan.model, {}).get(plan.optimizer, usual)
    return colour + _REFIT_SHIFT * bool(plan.inputs)
