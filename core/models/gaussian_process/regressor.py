"""A Gaussian process that starts from textbook relations and allows for each laboratory."""

from core.concrete.composition import Composition
from core.models.base import Fitting, Regressor
from core.models.gaussian_process.fit import GaussianProcessFit
from core.models.gaussian_process.training import fit_process, in_order

SCORE_LABEL = "Misfit (negative log evidence per result)"


class GaussianProcess(Regressor):
    """See docs/auto-model.md. It has no settings."""

    Fit = GaussianProcessFit
    score_labels = {"recommended": SCORE_LABEL, "published": SCORE_LABEL}

    def _fit(self, fitting: Fitting) -> GaussianProcessFit:
        fitting = in_order(fitting)
        return fit_process(fitting, Composition(fitting.context.inputs, fitting.X), fitting.monitor)
