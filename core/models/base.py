"""The one interface of every model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

import numpy as np

from core.common.errors import InputError
from core.common.monitor import SILENT, Monitor
from core.common.records import Floats, Ints
from core.common.settings import Preset, Settings
from core.data.mixes import UNKNOWN_STUDY
from core.models.fitted import Context, Fitted
from core.models.measures import Measure
from core.optimizers.base import Optimizer
from core.optimizers.registry import OPTIMIZERS

Audit = Callable[[Fitted], float]


@dataclass(eq=False)
class Fitting:
    """One fit in progress: its rows and tools, and the tally that its searches add to.

    `audit` gives a candidate's error on rows that the fit never sees. It is for the curve alone.
    """

    X: Floats
    y: Floats
    context: Context
    settings: Any
    optimizer: Optimizer | None
    preset: Preset
    rng: np.random.Generator
    monitor: Monitor
    audit: Audit | None = None
    evaluations: int = 0
    search_seconds: float = 0.0
    audit_seconds: float = 0.0


@dataclass(eq=False)
class Regressor(ABC):
    """A scikit-learn regressor whose learned state, `fitted_`, is a record of JSON values and arrays.

    It keeps scikit-learn's protocol without its base classes, which take a second to import. The program calls `learn`
    and then the record, and so never waits for them.

    Parameters
    ----------
    optimizer
        A name in the optimiser registry, or "none".
    settings
        Values, by name, that override the preset's for the model and its optimiser.
    """

    Fit: ClassVar[type[Fitted]]
    Settings: ClassVar[type[Settings]] = Settings
    search_defaults: ClassVar[Mapping[Preset, Mapping[str, Any]]] = {}
    """Optimiser settings that suit this model better than the optimiser's own defaults."""
    measures: ClassVar[Mapping[Preset, Measure]] = {}
    """What its search lowers."""
    only_unsearched: ClassVar[tuple[str, ...]] = ()
    only_searched: ClassVar[tuple[str, ...]] = ()
    """The settings that count only without an optimiser, and only with one."""

    optimizer: str = "none"
    preset: Preset = "recommended"
    settings: Mapping[str, Any] | None = None
    random_state: int = 0

    def resolve(self) -> tuple[Any, Optimizer | None]:
        """The model's settings and its optimiser, with every default filled in and every value checked."""
        given = dict(self.settings or {})
        own = {name: given.pop(name) for name in self.Settings.model_fields if name in given}
        optimizer = None
        if self.optimizer != "none":
            family = OPTIMIZERS[self.optimizer].load()
            values = {**self.search_defaults.get(self.preset, {}), **given}
            optimizer = family(family.Settings.parse(values, self.preset), self.preset)
        elif given:
            raise InputError(f"There is no setting called {next(iter(given))}.", next(iter(given)))
        return self.Settings.parse(own, self.preset), optimizer

    @property
    def idle_settings(self) -> tuple[str, ...]:
        """Those that have no effect with this optimiser."""
        if self.optimizer == "none":
            return self.only_searched
        return self.only_unsearched

    def learn(
        self, X: Floats, y: Floats, context: Context, monitor: Monitor = SILENT, audit: Audit | None = None
    ) -> Self:
        """`fit`, for the rows of a training table, which need no checking."""
        settings, optimizer = self.resolve()
        rng = np.random.default_rng(self.random_state)
        fitting = Fitting(X, y, context, settings, optimizer, self.preset, rng, monitor, audit)
        self.fitted_ = self._fit(fitting)
        self.evaluations_ = fitting.evaluations
        self.search_seconds_ = fitting.search_seconds
        self.audit_seconds_ = fitting.audit_seconds
        return self

    @abstractmethod
    def _fit(self, fitting: Fitting) -> Fitted: ...

    def fit(
        self,
        X: Any,
        y: Any,
        *,
        context: Context | None = None,
        monitor: Monitor | None = None,
        audit: Audit | None = None,
    ) -> Self:
        from sklearn.utils.validation import validate_data

        X, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True, ensure_all_finite="allow-nan")
        return self.learn(X, y.astype(np.float64), context or Context.plain(X), monitor or SILENT, audit)

    def predict(self, X: Any, *, study: Ints | None = None) -> Floats:
        from sklearn.utils.validation import check_is_fitted, validate_data

        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False, ensure_all_finite="allow-nan")
        return self.fitted_.predict(X, np.full(len(X), UNKNOWN_STUDY) if study is None else np.asarray(study))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R² of the predictions."""
        from sklearn.metrics import r2_score

        return float(r2_score(y, self.predict(X), sample_weight=sample_weight))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **params: Any) -> Self:
        for name in params.keys() - self.get_params().keys():
            raise ValueError(f"{type(self).__name__} has no parameter called {name}")
        vars(self).update(params)
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, RegressorTags, Tags, TargetTags

        return Tags(
            estimator_type="regressor",
            target_tags=TargetTags(required=True),
            regressor_tags=RegressorTags(),
            input_tags=InputTags(allow_nan=True),
        )
