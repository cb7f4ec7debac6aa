"""The steps of the work. Each has a tab."""

from enum import Enum, auto


class Step(Enum):
    DATA = auto()
    MODEL = auto()
    TRAINING = auto()
    RESULTS = auto()
    PREDICT = auto()
    DESIGN = auto()
    TRACK = auto()
    SERVICE_LIFE = auto()
