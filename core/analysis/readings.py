"""Models that a person can read: a formula, or fuzzy rules."""

from core.analysis.figures import Offer
from core.training.trained import TrainedModel


def readings(model: TrainedModel) -> list[Offer]:
    return []
