"""Levenberg-Marquardt for a sum of squared errors and, if wanted, a pull of each weight towards an anchor."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from core.common.monitor import Monitor
from core.common.records import Floats

_LEAST_DAMPING = 1e-9
_MOST_DAMPING = 1e10
_SETTLED = 1e-3
"""The share by which a step must lower the cost for another to be tried."""


def levenberg_marquardt(
    errors_at: Callable[[Floats], Floats],
    jacobian_at: Callable[[Floats], Floats],
    start: Floats,
    monitor: Monitor,
    *,
    damping: float,
    pull: float = 0.0,
) -> Iterator[tuple[Floats, float]]:
    """Yield the weights and the cost `|errors|² + pull |weights|²` at the start and after each step that lowers it.

    A step is `-(J'J + (pull + mu) I)^-1 (J'e + pull w)`. The damping mu falls after a good step and rises after a bad.
    """
    weights = start
    errors = errors_at(start)
    cost = errors @ errors + pull * weights @ weights
    yield weights, cost
    while True:
        jacobian = jacobian_at(weights)
        monitor.check()
        gradient = jacobian.T @ errors + pull * weights
        # With fewer rows than weights, Woodbury's identity gives the same step from a smaller system.
        few_rows = len(errors) < len(weights)
        products = jacobian @ jacobian.T if few_rows else jacobian.T @ jacobian
        least = max(_LEAST_DAMPING, 1e-13 * products.trace())
        while True:
            monitor.check()
            ridge = pull + max(damping, least)
            factor = cho_factor(products + ridge * np.eye(len(products)), check_finite=False)
            if few_rows:
                step = (gradient - jacobian.T @ cho_solve(factor, jacobian @ gradient, check_finite=False)) / ridge
            else:
                step = cho_solve(factor, gradient, check_finite=False)
            tried = weights - step
            tried_errors = errors_at(tried)
            tried_cost = tried_errors @ tried_errors + pull * tried @ tried
            if tried_cost < cost:
                break
            damping = 10 * max(damping, least)
            if damping > _MOST_DAMPING:
                return
        settled = cost - tried_cost < _SETTLED * cost and damping <= max(pull, least)
        weights = tried
        errors = tried_errors
        cost = tried_cost
        damping = damping / 10
        yield weights, cost
        if settled:
            return
