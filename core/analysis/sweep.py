"""One setting tried at several values on the user's data, for held-out error and for time."""

import math
import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from core.common.errors import InputError
from core.common.formatting import given
from core.common.monitor import SILENT, Monitor
from core.common.records import Record
from core.figures.converting import converted_chart, converted_table, titled
from core.figures.display_units import difference
from core.figures.figure import Axis, Cell, Chart, LazyFigure, Line, Mark, Points, Table
from core.importing.numbers import parse_typed
from core.training.choices import Choices, settings_of
from core.training.plan import TrainingPlan, ValidationSettings
from core.training.train import TrainingData, train
from core.training.trained import TrainedModel
from core.training.validation import Trial
from core.training.workers import Workers

MOST_VALUES = 20
_USUAL_VALUES: dict[str, tuple[float, ...]] = {
    "neurons": (5, 10, 20, 28, 50, 100),
    "clusters": (2, 4, 6, 10, 15),
    "gamma": (0.1, 0.5, 1.2, 3, 10),
    "beta0": (0.2, 0.5, 1, 1.5, 2),
    "population": (10, 20, 30, 50, 100),
    "leaf": (1, 2, 3, 5, 10),
}


def sweepable(model: str, optimizer: str) -> dict[str, str]:
    """The label of each setting that bears on this model and optimiser, by a key such as "elm.neurons"."""
    owners = [model] if optimizer == "none" else [model, optimizer]
    idle = (*TrainingPlan(model=model, optimizer=optimizer).regressor().idle_settings, "evaluations")
    labels = {}
    for owner in owners:
        for name, field in settings_of(owner).model_fields.items():
            if name not in idle:
                labels[f"{owner}.{name}"] = str(field.title)
    return labels


class Sweep(Record):
    """`setting` is a key of `sweepable`. The preset, the other settings and the test are those of `choices`."""

    model: str
    optimizer: str
    setting: str
    choices: Choices = Choices()

    @property
    def label(self) -> str:
        return sweepable(self.model, self.optimizer)[self.setting]

    @property
    def name(self) -> str:
        return self.setting.partition(".")[2]

    def plan(self, value: float) -> TrainingPlan:
        """Raises `InputError` if the setting cannot take this value."""
        test = self.choices.validation
        (plan,) = self.choices.replace(
            models=(self.model,),
            optimizers=(self.optimizer,),
            settings=self.choices.settings | {self.setting: int(value) if value == round(value) else value},
            refit_inputs=(),
            validation=test.replace(paper="none", folds=test.folds or ValidationSettings().folds),
        ).plans()
        plan.describe()
        return plan

    def suggestion(self, inputs: int) -> str:
        """Values worth trying, as they would be typed."""
        owner = settings_of(self.setting.partition(".")[0])
        if self.setting == "elman.neurons":
            # Whale paper, eq. 32: sqrt(inputs + outputs) + a, with a from 1 to 10.
            values: Any = [round(math.sqrt(inputs + 1)) + a for a in range(1, 11)]
        else:
            usual = getattr(owner.parse({}, self.choices.preset), self.name)
            scaled = (type(usual)(round(usual * factor, 6)) for factor in (0.25, 0.5, 1, 1.25, 2))
            values = _USUAL_VALUES.get(self.name) or sorted(set(scaled))
        return "; ".join(f"{value:g}" for value in values if _allowed(owner, self.name, value))

    def plans(self, typed: str) -> list[TrainingPlan]:
        """One for each number in a list such as "5; 10; 20" or "5, 10, 20"."""
        values = set()
        for word in re.split(r",?[;\s]+", typed.strip(" ,;")) if typed.strip(" ,;") else ():
            if (value := parse_typed(word)) is None:
                raise InputError(f"“{word}” is not a number. Put a semicolon or a space between the values.")
            values.add(value)
        if not 2 <= len(values) <= MOST_VALUES:
            raise InputError(
                f"Give from 2 to {MOST_VALUES} different values, with a semicolon or a space between them."
            )
        return [self.plan(value) for value in sorted(values)]


def _allowed(owner: Any, name: str, value: float) -> bool:
    try:
        owner.parse({name: value})
    except InputError:
        return False
    return True


@dataclass(frozen=True, eq=False)
class Swept:
    """The models so far, in the order of their values."""

    sweep: Sweep
    models: tuple[TrainedModel, ...]

    @property
    def values(self) -> list[float]:
        return [model.plan.settings[self.sweep.name] for model in self.models]

    @property
    def trials(self) -> list[Trial]:
        return [trial for model in self.models if (trial := model.main_trial)]


def run_sweep(
    sweep: Sweep, typed: str, data: TrainingData, monitor: Monitor = SILENT, workers: Workers | None = None
) -> Swept:
    """Every value is tested on the same folds. `monitor.result` gets the sweep so far as each one finishes."""
    finished: list[Any] = []

    def so_far() -> Swept:
        return Swept(sweep, tuple(sorted(finished, key=lambda model: model.plan.settings[sweep.name])))

    def keep(model: object) -> None:
        finished.append(model)
        monitor.on_result(so_far())

    train(
        replace(data, others=()), sweep.plans(typed), replace(monitor.part(0, 1, curves=False), on_result=keep), workers
    )
    return so_far()


def sweep_offers(swept: Swept) -> list[LazyFigure]:
    return [
        LazyFigure("Error", lambda _: error_chart(swept)),
        LazyFigure("Time", lambda _: time_chart(swept)),
        LazyFigure("All figures", lambda _: sweep_table(swept)),
    ]


def _training_rmse(trial: Trial) -> float:
    return float(np.mean([scores.rmse for scores in trial.training]))


def _title(swept: Swept) -> str:
    return f"{swept.models[0].name}, {swept.sweep.choices.preset} preset"


def error_chart(swept: Swept) -> Chart:
    values = np.array(swept.values, dtype=float)
    trials = swept.trials
    held_out, training = np.array([(trial.held_out.scores.rmse, _training_rmse(trial)) for trial in trials]).T
    folds = np.array([[fold.scores.rmse for fold in trial.held_out.by_fold()] for trial in trials])
    marks: list[Mark] = [
        Points(np.repeat(values, folds.shape[1]), folds.ravel(), "Single folds", "muted", size=5),
        Line(values, training, "Training rows", 1, dashed=True),
        Line(values, held_out, "Held-out mixes"),
        Points(values, held_out),
    ]
    caption = (
        f"The held-out error is least at {given(values[held_out.argmin()])}. A difference that is small beside the "
        "spread of the folds may be chance, and the best of several tries is a little optimistic."
    )
    wide = folds.min() > 0 and folds.max() > 30 * max(training.min(), 0) > 0
    unit = difference(swept.models[0].table.target.unit)
    y = Axis(titled("RMSE", unit), log=bool(wide))
    return converted_chart(Chart(_title(swept), Axis(swept.sweep.label), y, marks, caption), y=unit)


def time_chart(swept: Swept) -> Chart:
    values = np.array(swept.values, dtype=float)
    seconds = np.array([model.seconds for model in swept.models])
    y = Axis("Time (s)", limits=(0, 1.1 * float(seconds.max())))
    caption = "The time of all the folds and the final fit, added together."
    return Chart(_title(swept), Axis(swept.sweep.label), y, [Line(values, seconds), Points(values, seconds)], caption)


def sweep_table(swept: Swept) -> Table:
    rows: list[list[Cell]] = []
    for value, model, trial in zip(swept.values, swept.models, swept.trials, strict=True):
        scores = trial.held_out.scores
        rows.append(
            [given(value), scores.r2, scores.rmse, scores.mae, _training_rmse(trial), model.evaluations, model.seconds]
        )
    unit = difference(swept.models[0].table.target.unit)
    errors = [titled(name, unit) for name in ("RMSE", "MAE", "Training RMSE")]
    headers = [swept.sweep.label, "R²", *errors, "Evaluations", "Time (s)"]
    caption = "R², RMSE and MAE are on held-out mixes, with the same folds for every value."
    return converted_table(Table(_title(swept), headers, rows, caption), dict.fromkeys((2, 3, 4), unit))
