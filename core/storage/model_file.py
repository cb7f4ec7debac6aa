"""The `.chlormodel` file."""

from pathlib import Path
from typing import Any

from core.common.errors import InputError
from core.common.formatting import count
from core.storage.archive import Format
from core.training.trained import TrainedModel

MODEL_FORMAT = Format("model", ".chlormodel", 2)


def save_model(model: TrainedModel, path: Path) -> None:
    """A shared model never replaces one that holds its tested mixes."""
    if model.summary and _holds_rows(path):
        raise InputError(f"{path.name} was not replaced: it holds a laboratory's tested mixes. Choose another name.")
    MODEL_FORMAT.save(model, path)


def _holds_rows(path: Path) -> bool:
    try:
        return load_model(path).summary is None
    except InputError:
        return False


def load_model(path: Path) -> TrainedModel:
    return MODEL_FORMAT.load(path, _restore)


def rows_notice(model: TrainedModel) -> str:
    """What the user must know before passing on a file that was saved for their own laboratory."""
    return (
        f"The model file contains the {count(len(model.table), 'row')} that it was trained on, with their results"
        f"{' and those of their other tests' if model.others else ''}, "
        "because it shows the nearest tested mixes. Keep it within the laboratory."
    )


def try_out(model: TrainedModel) -> None:
    """Predict one row, so that a part which refers to a column that is not there fails on opening and not in use."""
    X = model.derived_columns.settle(model.stand_in_row[None])
    model.distribution(X) or model.estimate(X)
    model.range_check.passes(X)
    for other in model.others:
        try_out(other)


def _restore(content: Any) -> TrainedModel:
    model = TrainedModel.model_validate(content)
    try_out(model)
    return model
