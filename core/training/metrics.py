"""The four measures of error that both papers use."""

import numpy as np

from core.common.records import Floats, Record


class Scores(Record):
    """RMSE and MAE are in the result's unit and MAPE in percent. None where a measure is undefined."""

    r2: float | None
    rmse: float
    mae: float
    mape: float | None

    @classmethod
    def of(cls, measured: Floats, predicted: Floats) -> "Scores":
        """R² = 1 - sum(e²) / sum((y - mean y)²). MAPE leaves out results of zero."""
        errors = np.abs(predicted - measured)
        nonzero = measured != 0
        return cls(
            r2=float(1 - np.mean(errors**2) / np.var(measured)) if np.ptp(measured) else None,
            rmse=float(np.sqrt(np.mean(errors**2))),
            mae=float(errors.mean()),
            mape=float(100 * np.mean(errors[nonzero] / np.abs(measured[nonzero]))) if nonzero.any() else None,
        )

    @classmethod
    def mean(cls, scores: "list[Scores]") -> "Scores":
        """The average over folds, which is how the papers report."""
        defined = {name: [v for s in scores if (v := getattr(s, name)) is not None] for name in cls.model_fields}
        return cls.model_validate({name: float(np.mean(v)) if v else None for name, v in defined.items()})
