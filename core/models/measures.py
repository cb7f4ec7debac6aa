"""What a search lowers. Each is given in the result's unit, but no two may share an axis."""

from enum import StrEnum, auto


class Measure(StrEnum):
    NONE = auto()
    TRAINING_RMSE = auto()
    UNTRAINED_RMSE = auto()
    PENALISED_ERROR = auto()
    OUT_OF_BAG_RMSE = auto()
    INNER_RMSE = auto()
    EVIDENCE = auto()
    """That of a Gaussian process's kernel, which has no unit. Only files of format 1 have such a curve."""


MEASURE_WORDS = {
    Measure.NONE: "Score",
    Measure.TRAINING_RMSE: "Training RMSE",
    Measure.UNTRAINED_RMSE: "RMSE before training",
    Measure.PENALISED_ERROR: "Penalised training error",
    Measure.OUT_OF_BAG_RMSE: "Out-of-bag RMSE",
    Measure.INNER_RMSE: "RMSE on inner folds",
    Measure.EVIDENCE: "Negative log evidence per result",
}
