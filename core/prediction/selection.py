"""The allowance for a mix that a search has picked.

Of thousands of candidates, a search picks one where the model happens to be too hopeful, which is the optimiser's
curse. So such a mix is judged as if it were worse than predicted, by the model's own doubt of it.
"""

import numpy as np

from core.common.records import Floats
from core.models.gaussian_process.fit import GaussianProcessFit
from core.training.trained import TrainedModel

DEVIATIONS = 0.7
REFERENCE_ROWS = 30


def selection_allowance(test: TrainedModel, process: GaussianProcessFit, X: Floats, study: int) -> Floats:
    """In the unit of the results. An error that all mixes share, such as a new laboratory's, cannot be picked.

    So the doubt is that of each mix's true result less the mean of some tested mixes', under the same conditions.
    """
    table = test.table
    reference = table.X[np.linspace(0, len(table) - 1, min(len(table), REFERENCE_ROWS)).astype(int)]
    is_condition = np.array([spec.group == "condition" for spec in table.inputs])
    rows = np.vstack([X, np.where(is_condition, X[0], reference)])
    mean, covariance, _ = process.posterior(rows, np.full(len(rows), study))
    own = slice(0, len(X))
    tested = slice(len(X), None)
    variance = np.diag(covariance)[own] - 2 * covariance[own, tested].mean(axis=1) + covariance[tested, tested].mean()
    return DEVIATIONS * process.target.deviation(mean[own], np.sqrt(np.maximum(variance, 0)))
