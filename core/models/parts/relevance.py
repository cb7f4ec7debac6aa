"""The recommended search: how much each input should count in a model's hidden columns, judged by the evidence.

Searching hundreds of single weights fits the noise of a small table. A handful of gains, one for each input, cannot.
"""

from collections.abc import Callable, Sequence

import numpy as np

from core.common.monitor import Monitor
from core.common.records import Floats
from core.models.base import Fitting
from core.models.parts.evidence import Variances, penalised_error
from core.models.parts.scaled_rows import ScaledRows
from core.models.parts.search import search
from core.optimizers.base import Box, Objective

Hidden = Callable[[Floats, Floats], Floats]
"""From a batch of gains `(P, gains)` and the inputs `(rows, inputs)`, the hidden columns `(P, columns, rows)`."""

SEARCH_ROWS = 250
"""The most rows on which one search scores its candidates. Each search draws its own."""
_PRIOR_LOG_SD = 0.5
"""The prior deviation of a gain's logarithm."""


def tuned_gains(
    fitting: Fitting,
    problem: ScaledRows,
    variances: Variances,
    models: Sequence[Hidden],
    *,
    gains: int,
    columns: int,
    monitor: Monitor,
) -> list[Floats]:
    """The best gains that a search finds for each of `models`, or all ones if there is no optimiser."""
    objectives = []
    for hidden in models:
        monitor.check()
        objectives.append(_objective(problem.sample(SEARCH_ROWS, fitting.rng), variances, hidden))
    # The last dimension is the ridge.
    corner = np.ones(gains + 1)
    if fitting.optimizer is None:
        monitor.point(0, float(np.mean([objective(0 * corner[None]) for objective in objectives])))
        return [np.ones(gains)] * len(models)
    found = search(fitting, objectives, Box(-corner, corner), columns * min(len(problem), SEARCH_ROWS), monitor)
    return [np.exp(_logarithms(position[:-1])) for position in found]


def _logarithms(positions: Floats) -> Floats:
    """Stretch the box towards its walls, so that most of it holds likely gains but sixfold ones can be reached."""
    return 0.8 * np.arctanh(0.98 * positions)


def _objective(problem: ScaledRows, variances: Variances, hidden: Hidden) -> Objective:
    error = penalised_error(problem, variances)
    Z = problem.Z.astype(np.float32)

    def objective(positions: Floats) -> Floats:
        logs = _logarithms(positions)
        surprise = (logs[:, :-1] ** 2).sum(axis=1) / (2 * _PRIOR_LOG_SD**2)
        columns = hidden(np.exp(logs[:, :-1]).astype(np.float32), Z)
        return error(columns, 1.5 * logs[:, -1]) * np.exp(surprise / len(problem))

    return objective
