"""The measures of error that the two papers use."""

import numpy as np

from core.common.records import Floats, Record


class Scores(Record):
    """RMSE and MAE are in the result's unit and MAPE in percent. None where a measure is undefined.

    `r` is Pearson's correlation, and `spread` the predictions' standard deviation over that of the measurements.
    """

    r2: float | None
    rmse: float
    mae: float
    mape: float | None
    r: float | None = None
    spread: float | None = None

    @classmethod
    def of(cls, measured: Floats, predicted: Floats) -> "Scores":
        """R² = 1 - sum(e²) / sum((y - mean y)²). MAPE leaves out results of zero."""
        errors = np.abs(predicted - measured)
        nonzero = measured != 0
        mape = r2 = r = spread = None
        if nonzero.any():
            mape = float(100 * np.mean(errors[nonzero] / np.abs(measured[nonzero])))
        if np.ptp(measured):
            r2 = float(1 - np.mean(errors**2) / np.var(measured))
            spread = float(predicted.std() / measured.std())
            if np.ptp(predicted):
                r = float(np.corrcoef(measured, predicted)[0, 1])
        rmse = float(np.sqrt(np.mean(errors**2)))
        return cls(r2=r2, rmse=rmse, mae=float(errors.mean()), mape=mape, r=r, spread=spread)

    @classmethod
    def mean(cls, scores: "list[Scores]") -> "Scores":
        """The average over folds, which is how the papers report."""
        defined = {name: [v for s in scores if (v := getattr(s, name)) is not None] for name in cls.model_fields}
        return cls.model_validate({name: float(np.mean(v)) if v else None for name, v in defined.items()})
