"""What the user ticked, and the plans that follow from it."""

from typing import Any

from core.common.errors import InputError
from core.common.records import Record
from core.common.settings import Preset, Settings
from core.data.grouping import LEAST_MIXES
from core.data.table import TrainingTable
from core.models.registry import MODELS
from core.optimizers.registry import OPTIMIZERS
from core.training.folds import is_too_few_to_test
from core.training.plan import TrainingPlan, ValidationSettings

RECOMMENDED = "recommended"
STUDIES = {
    "whale": (("elm", "forest", "elman", "linear", "empirical"), ("none", "woa", "mwoa", "random")),
    "firefly": (("anfis", "linear"), ("none", "fa", "cfa", "pso", "ga", "random")),
}


class Choices(Record):
    """Every ticked model with every ticked optimiser, on the same folds.

    Attributes
    ----------
    optimizers
        With none ticked, each model takes the one that its paper recommends.
    settings
        Overrides by name, for whichever models and optimisers have a setting of that name.
        A name such as "elm.neurons" is for that model or optimiser alone.
    refit_inputs
        If there are any, each model is also trained on these inputs alone.
    """

    models: tuple[str, ...] = ("auto", "elm", "anfis", "linear")
    optimizers: tuple[str, ...] = ()
    preset: Preset = "recommended"
    settings: dict[str, Any] = {}
    refit_inputs: tuple[str, ...] = ()
    validation: ValidationSettings = ValidationSettings()

    def as_study(self, paper: str) -> "Choices":
        """One of the two papers' models as published, its optimisers and its test, with random search as a control."""
        models, optimizers = STUDIES[paper]
        validation = self.validation.replace(paper=paper)
        return self.replace(models=models, optimizers=optimizers, preset="published", validation=validation)

    @property
    def named_choice(self) -> str | None:
        """`RECOMMENDED` or a key of `STUDIES`, if the models, optimisers and preset are those of one."""
        for name, usual in ({RECOMMENDED: Choices()} | {paper: self.as_study(paper) for paper in STUDIES}).items():
            has_same_methods = set(self.models) == set(usual.models) and set(self.optimizers) == set(usual.optimizers)
            if has_same_methods and self.preset == usual.preset:
                return name
        return None

    def for_table(self, table: TrainingTable) -> "Choices":
        """Of a table with too few mixes to test a model on, only Auto can learn."""
        if is_too_few_to_test(table) and "auto" in self.models:
            return self.replace(models=("auto",))
        return self

    def obstacle_in(self, table: TrainingTable) -> str:
        """Why none of these models can learn from a table that Auto can, or ""."""
        if is_too_few_to_test(table) and self.models and "auto" not in self.models:
            return f"Only Auto learns from fewer than {LEAST_MIXES} mixes: tick it, or start from reference data."
        return ""

    def optimizers_for(self, model: str) -> tuple[str, ...]:
        entry = MODELS[model]
        if entry.searchable and self.optimizers:
            return self.optimizers
        return (entry.optimizer,)

    @property
    def plan_count(self) -> int:
        return sum(len(self.optimizers_for(model)) for model in self.models) * (2 if self.refit_inputs else 1)

    def plans(self) -> list[TrainingPlan]:
        if not self.models:
            raise InputError("Tick at least one model to train.")
        plans = [
            TrainingPlan(
                model=model,
                optimizer=optimizer,
                preset=self.preset,
                settings=self._settings_for(model, optimizer),
                validation=self.validation,
            )
            for model in self.models
            for optimizer in self.optimizers_for(model)
        ]
        return plans + [plan.replace(inputs=self.refit_inputs) for plan in plans if self.refit_inputs]

    def owners(self) -> list[str]:
        """The models and optimisers in use."""
        used = (optimizer for model in self.models for optimizer in self.optimizers_for(model))
        return [*self.models, *dict.fromkeys(name for name in used if name != "none")]

    def defaults(self) -> dict[str, dict[str, list[Any]]]:
        """By model or optimiser and by setting, the preset's value: several, where it differs between the models."""
        found: dict[str, dict[str, list[Any]]] = {}
        for plan in self.replace(settings={}, refit_inputs=()).plans() if self.models else ():
            own, optimizer = plan.regressor().resolve()
            for owner, settings in ((plan.model, own), (plan.optimizer, optimizer.settings if optimizer else ())):
                for name, value in settings:
                    values = found.setdefault(owner, {}).setdefault(name, [])
                    values += [value] * (value not in values)
        return found

    def with_settings(self, owner: str, values: dict[str, Any]) -> "Choices":
        """With these as the only overrides of one model or optimiser."""
        others = {key: value for key, value in self.settings.items() if not key.startswith(f"{owner}.")}
        return self.replace(settings=others | {f"{owner}.{name}": value for name, value in values.items()})

    def refuse_unused_settings(self) -> None:
        names = {f"{owner}.{name}" for owner in self.owners() for name in settings_of(owner).model_fields}
        short = {name.partition(".")[2] for name in names}
        for name in self.settings.keys() - names - short:
            if short:
                offer = f"Its settings are: {', '.join(sorted(short))}."
            else:
                offer = "It has none."
            raise InputError(f"This model has no setting called {name}. {offer}")

    def _settings_for(self, model: str, optimizer: str) -> dict[str, Any]:
        return {
            name: self.settings[key]
            for owner in (model, optimizer)
            if self.settings and owner != "none"
            for name in settings_of(owner).model_fields
            for key in (name, f"{owner}.{name}")
            if key in self.settings
        }


def settings_of(owner: str) -> type[Settings]:
    """The settings of a model or an optimiser."""
    if owner in MODELS:
        return MODELS[owner].load().Settings
    return OPTIMIZERS[owner].load().Settings
