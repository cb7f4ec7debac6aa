"""The predictions that were issued."""

from core.common.records import Record


class PredictionLog(Record):
    """Predictions as they were issued. Training again changes none of them."""
