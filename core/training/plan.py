"""What to train and how to test it."""

from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import field_validator, model_validator

from core.common.errors import InputError
from core.common.formatting import count
from core.common.records import Record
from core.common.settings import Preset, Settings, setting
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
        """As in the papers: "MWOA-ELM"."""
        name = MODELS[self.model].short
        if self.optimizer != "none":
            name = f"{OPTIMIZERS[self.optimizer].short}-{name.replace('Random forest', 'RF')}"
        if self.inputs:
            return f"{name} ({count(len(self.inputs), 'input')})"
        return name

    def regressor(self, seed: int = 0) -> "Regressor":
        return MODELS[self.model].load()(self.optimizer, self.preset, self.settings, seed)

    @property
    def score_label(self) -> str:
        """What its live curve measures."""
        return self.regressor().score_labels.get(self.preset, "Score")

    def settings_in_force(self) -> dict[str, Any]:
        """Those of the model and its optimiser, defaults included. Raises `InputError` if one is wrong."""
        settings, optimizer = self.regressor().resolve()
        return settings.model_dump() | (optimizer.settings.model_dump() if optimizer else {})

    def describe(self) -> list[tuple[str, str]]:
        """Every setting in force, with its label. Raises `InputError` if one is wrong."""
        settings, optimizer = self.regressor().resolve()
        lines = [("Model", MODELS[self.model].short)]
        if MODELS[self.model].searchable:
            lines.append(("Optimiser", OPTIMIZERS[self.optimizer].label if optimizer else "none"))
            lines.append(("Preset", self.preset))
        return lines + settings.describe() + (optimizer.settings.describe() if optimizer else [])
