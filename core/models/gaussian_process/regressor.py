"""A Gaussian process that starts from textbook relations and allows for each laboratory."""

from core.concrete.composition import Composition
from core.models.base import Fitting, Regressor
from core.models.gaussian_process.fit import GaussianProcessFit
from core.models.gaussian_process.training import fit_process, in_order


class GaussianProcess(Regressor):
    """See docs/auto-model.md. It has no settings."""

    Fit = GaussianProcessFit

    def _fit(self, fitting: Fitting) -> GaussianProcessFit:
        fitting = in_order(fitting)
        return fit_process(fitting, Composition(fitting.context.inputs, fitting.X), fitting.monitor).fit
