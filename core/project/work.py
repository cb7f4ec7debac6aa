"""Everything that a project file holds."""

from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from core.common.records import Record
from core.data.options import ReadOptions
from core.data.reading import read_workbook
from core.data.workbook import Workbook
from core.decisions.life.inputs import LifeInputs
from core.decisions.limits import Limit
from core.decisions.mixes.brief import Brief, Trials
from core.decisions.mixes.proposal import Batch, Design
from core.export.report.settings import ReportSettings
from core.project.examples import Example
from core.training.choices import Choices
from core.training.outside import OutsidePredictions
from core.training.sheets import TypedMix
from core.training.trained import TrainedModel


class Reference(Record):
    """The table that the laboratory's tests are added to. `key` names a shipped one, and `path` the user's own."""

    name: str
    workbook: Workbook
    key: str = ""
    path: str = ""
    credit: str = ""

    @classmethod
    def shipped(cls, example: Example) -> "Reference":
        credit = f"{example.credit} {example.limits}"
        return cls(
            name=f"the {example.key} reference set",
            workbook=read_workbook(example.path),
            key=example.key,
            credit=credit,
        )

    @classmethod
    def read(cls, path: Path) -> "Reference":
        return cls(name=path.name, workbook=read_workbook(path), path=str(path.resolve()))


class Results(Record):
    """The models of one run, with the choices that made them (None for a model opened from its own file)."""

    models: tuple[TrainedModel, ...] = Field(min_length=1)
    outside: OutsidePredictions | None = None
    choices: Choices | None = None


class SheetToPredict(Record):
    """With no `workbook`, it is the rows of the project's own data that have no result yet."""

    path: str = ""
    workbook: Workbook | None = None
    sheet: str | None = None
    use_early: bool = False
    without_hidden_rows: bool = False


class Work(Record):
    """The user's work, as one frozen value. Predictions and decisions are kept as their inputs, and follow the model.

    Attributes
    ----------
    source
        Where the workbook was read from, for reloading it; "" if it was pasted or is an example.
    outside_column
        The header of a column of somebody else's predictions.
    selected
        The place in `results.models` of the model in use.
    form, mixes
        The mix in the Predict form, and those kept beside it.
    """

    source: str = ""
    workbook: Workbook | None = None
    options: ReadOptions = ReadOptions()
    reference: Reference | None = None
    outside_column: str = ""
    choices: Choices = Choices()
    results: Results | None = None
    selected: int = 0
    level: float = Field(0.9, gt=0, lt=1)
    form: TypedMix | None = None
    mixes: tuple[TypedMix, ...] = ()
    sheet: SheetToPredict | None = None
    limit: Limit = Limit()
    brief: Brief = Brief()
    trials: Trials = Trials()
    design: Design | None = None
    batch: Batch | None = None
    report: ReportSettings | None = None
    life: LifeInputs = LifeInputs()

    @model_validator(mode="after")
    def _check_selection(self) -> Self:
        if self.results and not 0 <= self.selected < len(self.results.models):
            raise ValueError("the selected model does not exist")
        return self

    @property
    def model(self) -> TrainedModel | None:
        return self.results.models[self.selected] if self.results else None

    @property
    def files_read(self) -> list[Path]:
        """No export may overwrite these."""
        paths = (self.source, self.sheet and self.sheet.path, self.reference and self.reference.path)
        return [Path(path) for path in paths if path]
