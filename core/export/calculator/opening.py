"""The mix with which a calculator opens."""

from core.export.sharing.made_up_mix import made_up_row
from core.prediction.sheets import TypedMix
from core.prediction.what_if import mix_of
from core.training.trained import TrainedModel


def opening_mix(model: TrainedModel) -> TypedMix:
    """A made-up one, so that the file gives away no recipe of the laboratory's."""
    return mix_of(model, model.summary.made_up_row if model.summary else made_up_row(model, model.range_check))
