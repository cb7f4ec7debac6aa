"""Whether a model's weights give away tested rows, and the same weights with nothing else in them."""

from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from core.common.records import Floats
from core.data.table import TrainingTable
from core.models.inputs.features import Features
from core.models.inputs.target import TargetScale
from core.models.parts.trend import Trend
from core.training.trained import TrainedModel

NEAREST_CENTRE = 0.1
"""A rule's centre shows a recipe if it is within this share of the tested range of it, in every term."""
CENTRE_STEP = 0.5
"""In units of a term's scale."""


def holds_rows(model: TrainedModel) -> bool:
    """Whether tested mixes could be read from what the model learned. A kind that is not known to be safe does."""
    fitted: Any = model.fitted
    if model.summary or fitted.kind in ("linear", "empirical", "distilled"):
        return False
    if fitted.kind == "elm":
        return _is_solvable(fitted, model.table)
    if fitted.kind == "anfis":
        return _has_centre_on_a_recipe(fitted, model.table)
    return True


def _is_solvable(elm: Any, table: TrainingTable) -> bool:
    """Each output weight is a sum over the tested rows, so with more weights than unknowns they can be solved for."""
    unknowns = table.mix_count * sum(spec.group != "condition" for spec in table.inputs)
    return len(elm.output) + len(elm.trend.slopes) >= unknowns


def _has_centre_on_a_recipe(anfis: Any, table: TrainingTable) -> bool:
    """A cluster of one mix, which is usual in a small table, has that mix for its centre."""
    terms = anfis.features.terms
    is_recipe = np.array([any(table.inputs[c].group != "condition" for c in term.columns) for term in terms], bool)
    if not is_recipe.any():
        return False
    Z = anfis.features.transform(table.X)[:, is_recipe]
    span = np.ptp(Z, axis=0)
    return bool(cdist(anfis.centres[:, is_recipe] / span, Z / span, "chebyshev").min() < NEAREST_CENTRE)


def bare_weights(model: TrainedModel) -> Any:
    """The fit of a model that holds no row, giving the same predictions for its usual laboratory and knowing no other.

    The terms' means and medians go too, for in an evenly planned series they are the middle mix or the control.
    """
    fitted: Any = model.fitted
    features, shift = _recentred(fitted.features, model.table.X)
    # Each scaled term is now smaller by `shift`, which every constant beside it makes up for.
    if fitted.kind == "linear":
        centre = fitted.target.centre + fitted.target.scale * float(shift @ fitted.slopes)
        return fitted.replace(features=features, target=fitted.target.replace(centre=centre))
    trend = _for_one_study(fitted.trend, model.usual_study)
    trend = trend.replace(intercept=trend.intercept + shift @ trend.slopes)
    fitted = fitted.replace(features=features, target=_with_round_limits(fitted.target), trend=trend)
    if fitted.kind == "empirical":
        return fitted
    if fitted.kind == "anfis":
        return fitted.replace(centres=fitted.centres - shift, intercepts=fitted.intercepts + fitted.slopes @ shift)
    return fitted.replace(biases=fitted.biases + shift @ fitted.weights)


def _recentred(features: Features, X: Floats) -> tuple[Features, Floats]:
    """Terms centred near their means, and how far each centre moved. Only a term that had gaps keeps its `fill`."""
    step = CENTRE_STEP * features.scale
    mean = features.centre + features.scale * features.transform(X).mean(axis=0)
    centre = step * (np.floor(mean / step) + 0.5)
    had_gaps = np.isnan(features.evaluate(X)).any(axis=0)
    is_category = np.array([term.category is not None for term in features.terms], dtype=bool)
    fill = np.where(had_gaps | is_category, features.fill, centre)
    return features.replace(centre=centre, fill=fill), (centre - features.centre) / features.scale


def _for_one_study(trend: Trend, study: int) -> Trend:
    """The slopes of a study with one mix are a multiple of its recipe, so no study's are kept apart."""
    level = Trend.level(len(trend.slopes), trend.intercept).replace(slopes=trend.slopes)
    if not 0 <= study < len(trend.study_offsets):
        return level
    return level.replace(
        intercept=trend.intercept + trend.study_offsets[study], slopes=trend.slopes + trend.study_slopes[study]
    )


def _with_round_limits(target: TargetScale) -> TargetScale:
    """The exact limits follow from the least and the greatest result."""
    if target.limits is None:
        return target
    return target.replace(limits=(float(np.floor(target.limits[0])), float(np.ceil(target.limits[1]))))
