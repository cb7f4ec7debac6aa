"""What to train and how to test it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import field_validator, model_validator

from core.common.errors import InputError
from core.common.formatting import count
from core.common.records import Record
from core.common.settings import PRESETS, Preset, Settings, setting
from core.models.measures import Measure
from core.models.registry import MODELS
from core.optimizers.registry import OPTIMIZERS

if TYPE_CHECKING:
    from core.models.base import Regressor


class ValidationSettings(Settings):
    scheme: Literal["kfold", "repeated", "split", "studies"] = setting(
        "kfold",
        "Test on",
        "Which mixes are hidden from the model and then predicted, to measure its error.",
        choices={
            "kfold": "Every mix in turn (k-fold)",
            "repeated": "Every mix, several times (repeated k-fold)",
            "split": "One mix in five (80/20 split)",
            "studies": "Whole studies in turn",
        },
    )
    folds: int = setting(
        5,
        "Folds",
        "The mixes are dealt into this many groups, and each is hidden in turn. 0 skips testing.",
        ge=0,
        le=100,
    )
    repeats: int = setting(3, "Repeats", "How many times repeated k-fold deals the mixes afresh.", ge=2, le=20)
    paper: Literal["none", "whale", "firefly"] = setting(
        "none",
        "Paper's own test",
        "Also split the rows at random, as the paper did. Its figures are optimistic, and are labelled so.",
        choices={"none": "No", "whale": "Whale paper (5 folds)", "firefly": "Firefly paper (80/20 and 10 folds)"},
    )
    seed: int = setting(0, "Seed", "The same seed, data and settings give the same model.", ge=0, le=2**31 - 1)

    @field_validator("folds")
    @classmethod
    def _refuse_one_fold(cls, folds: int) -> int:
        if folds == 1:
            raise InputError("One fold leaves nothing to train on: use 2 or more, or 0 to skip testing.")
        return folds


class TrainingPlan(Record):
    """`settings` override the preset's. `inputs`, if any, are the headers of the only inputs to use."""

    model: str = "auto"
    optimizer: str = "none"
    preset: Preset = "recommended"
    settings: dict[str, Any] = {}
    inputs: tuple[str, ...] = ()
    validation: ValidationSettings = ValidationSettings()

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if self.model not in MODELS or self.optimizer not in ("none", *OPTIMIZERS):
            raise ValueError("the model or optimiser is not known")
        return self

    @property
    def name(self) -> str:
        """For people: "MWOA-ELM", "Chaotic firefly-ANFIS"."""
        return self._name(abbreviated=False)

    @property
    def abbreviation(self) -> str:
        """As in the papers, and for scripts: "MWOA-ELM", "CFA-ANFIS"."""
        return self._name(abbreviated=True)

    def _name(self, abbreviated: bool) -> str:
        name = MODELS[self.model].short
        if self.optimizer != "none":
            entry = OPTIMIZERS[self.optimizer]
            search = entry.abbreviation if abbreviated and entry.abbreviation else entry.short
            name = f"{search}-{name.replace('Random forest', 'RF')}"
        if self.inputs:
            return f"{name} ({count(len(self.inputs), 'input')})"
        return name

    def regressor(self, seed: int = 0) -> "Regressor":
        return MODELS[self.model].load()(self.optimizer, self.preset, self.settings, seed)

    @property
    def measure(self) -> Measure:
        """What its search lowers."""
        return self.regressor().measures.get(self.preset, Measure.NONE)

    def settings_in_force(self) -> dict[str, Any]:
        """Those of the model and its optimiser, defaults included. Raises `InputError` if one is wrong."""
        settings, optimizer = self.regressor().resolve()
        return settings.model_dump() | (optimizer.settings.model_dump() if optimizer else {})

    def describe(self, found: Mapping[str, float] | None = None) -> list[tuple[str, str]]:
        """Every setting that has an effect, with its label. Raises `InputError` if one is wrong.

        `found` are the values that a search chose, by the name of their setting.
        """
        regressor = self.regressor()
        settings, optimizer = regressor.resolve()
        lines = [("Model", MODELS[self.model].short)]
        if MODELS[self.model].searchable:
            lines.append(("Optimiser", OPTIMIZERS[self.optimizer].label if optimizer else "none"))
        if MODELS[self.model].has_presets:
            lines.append(("Preset", PRESETS[self.preset]))
        if optimizer is None:
            return lines + settings.describe(without=regressor.idle_settings)
        found = found or {}
        for name, value in found.items():
            lines.append((str(type(settings).model_fields[name].title), f"{value:.4g}, found by the search"))
        lines += settings.describe(without=(*regressor.idle_settings, *found))
        unused = ("generations",) if optimizer.settings.evaluations else ()
        return lines + optimizer.settings.describe(without=unused)
