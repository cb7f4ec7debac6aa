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
from core.models.parts.search import Model, SearchSpace
from core.optimizers.base import Box, Objective

Hidden = Callable[[Floats, Floats], Floats]
"""From a batch of gains `(P, gains)` and the inputs `(rows, inputs)`, the hidden columns `(P, columns, rows)`."""

SEARCH_ROWS = 250
"""The most rows on which one search scores its candidates. Each search draws its own."""
_PRIOR_LOG_SD = 0.5
"""The prior deviation of a gain's logarithm."""


def gain_space(
    fitting: Fitting,
    problem: ScaledRows,
    variances: Variances,
    models: Sequence[Hidden],
    complete: Callable[[list[Floats], Monitor], Model],
    *,
    gains: int,
    columns: int,
) -> SearchSpace[Model]:
    """A search of the gains of each of `models`, from all ones. `complete` takes the gains of each."""
    objectives = []
    for hidden in models:
        fitting.monitor.check()
        objectives.append(_objective(problem.sample(SEARCH_ROWS, fitting.rng), variances, hidden))

    def complete_at(positions: list[Floats], monitor: Monitor) -> Model:
        return complete([np.exp(_logarithms(position[:-1])) for position in positions], monitor)

    # The last dimension is the ridge.
    corner = np.ones(gains + 1)
    box = Box(-corner, corner, start=np.zeros(gains + 1))
    return SearchSpace(
        objectives, box, columns * min(len(problem), SEARCH_ROWS), problem.target.unit_error, complete_at
    )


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
