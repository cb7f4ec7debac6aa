"""Every model by name. A new one is a file and a line here.

The classes load on first use, so that listing them imports none of them.
"""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from pydantic import BeforeValidator, SerializeAsAny

from core.models.fitted import Fitted

if TYPE_CHECKING:
    from core.models.base import Regressor


class ModelEntry(NamedTuple):
    """`optimizer` is the one used unless the user picks another; "none" marks a model with nothing to search."""

    short: str
    help: str
    path: str
    optimizer: str = "none"
    has_presets: bool = True

    @property
    def searchable(self) -> bool:
        return self.optimizer != "none"

    def load(self) -> "type[Regressor]":
        return resolve_name(f"core.models.{self.path}")


MODELS = {
    "auto": ModelEntry("Auto", "A blend that suits most tables and needs no settings.", "auto:Auto", has_presets=False),
    "gp": ModelEntry(
        "Gaussian process",
        "A smooth surface that allows for each laboratory.",
        "gaussian_process.regressor:GaussianProcess",
        has_presets=False,
    ),
    "elm": ModelEntry("ELM", "Extreme learning machine, from the whale paper.", "elm:Elm", "mwoa"),
    "forest": ModelEntry(
        "Random forest", "The mean of many trees, from the whale paper.", "forest.regressor:Forest", "mwoa"
    ),
    "elman": ModelEntry("Elman", "A recurrent network, from the whale paper.", "elman.regressor:Elman", "mwoa"),
    "anfis": ModelEntry(
        "ANFIS", "Fuzzy rules that you can read, from the firefly paper.", "anfis.regressor:Anfis", "cfa"
    ),
    "boosting": ModelEntry(
        "Gradient boosting", "Small trees that mend each other's errors.", "boosting:Boosting", "pso"
    ),
    "svr": ModelEntry("SVR", "Support-vector regression.", "support_vectors:SupportVectors", "pso"),
    "linear": ModelEntry(
        "Linear regression", "The baseline that every model should beat.", "linear:Linear", has_presets=False
    ),
    "empirical": ModelEntry("Empirical formula", "A short formula fitted to your tests.", "empirical:Empirical"),
    "distilled": ModelEntry(
        "Distilled Auto", "A network that imitates Auto and holds no row.", "distilled:Distilled", has_presets=False
    ),
}
COMPARED_MODELS = tuple(name for name in MODELS if name != "distilled")
"""Those that the Model tab lists and that `compare` trains. The other is trained when a model is shared."""


def _restore(state: Any) -> Any:
    if isinstance(state, dict):
        if not isinstance(state.get("kind"), str) or state["kind"] not in MODELS:
            raise ValueError("the kind of model is not known")
        return MODELS[state["kind"]].load().Fit.model_validate(state)
    return state


AnyFitted = Annotated[SerializeAsAny[Fitted], BeforeValidator(_restore)]
"""A field that holds, saves and restores any model's `Fitted`."""
