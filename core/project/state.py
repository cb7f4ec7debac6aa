"""Everything that a project file holds."""

from functools import cached_property
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from core.analysis.comparison import safest_of
from core.common.monitor import SILENT, Monitor
from core.common.records import Record
from core.design.proposal import Batch, Design
from core.design.request import DesignRequest, Trials
from core.design.ticket import TicketSettings
from core.export.report.settings import ReportSettings
from core.figures.display_units import UnitSystem, system_of
from core.figures.style import PictureStyle
from core.importing.joining.files import read_files
from core.importing.options import ReadOptions
from core.importing.reading import read_workbook
from core.importing.workbook import Workbook
from core.prediction.sheets import TypedMix
from core.prediction.specification import Specification
from core.project.examples import Example
from core.service_life.inputs import LifeInputs
from core.tracking.log import PredictionLog
from core.training.choices import Choices
from core.training.outside import OutsidePredictions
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


class TrainingRun(Record):
    """The models of one run, with the choices that made them (None for a model opened from its own file)."""

    models: tuple[TrainedModel, ...] = Field(min_length=1)
    outside: OutsidePredictions | None = None
    choices: Choices | None = None

    @cached_property
    def safest(self) -> int:
        """The place of the model to use. It takes a comparison, so a job should ask first."""
        return safest_of(self.models)


class SheetToPredict(Record):
    """With no `workbook`, it is the rows of the project's own data that have no result yet."""

    path: str = ""
    workbook: Workbook | None = None
    sheet: str | None = None
    use_early: bool = False
    without_hidden_rows: bool = False


class ProjectState(Record):
    """The user's work, as one frozen value. Predictions and decisions are kept as their inputs, and follow the model.

    Attributes
    ----------
    source
        Where the workbook was read from, for reloading it; "" if it was pasted or is an example.
    joined_sources
        The files whose sheets were added to it, to be joined.
    outside_column
        The header of a column of somebody else's predictions.
    selected
        The place in `results.models` of the model in use.
    undrawn
        The names of the models that the charts of all models leave out.
    form, mixes
        The mix in the Predict form, and those kept beside it.
    """

    source: str = ""
    joined_sources: tuple[str, ...] = ()
    workbook: Workbook | None = None
    options: ReadOptions = ReadOptions()
    reference: Reference | None = None
    outside_column: str = ""
    choices: Choices = Choices()
    results: TrainingRun | None = None
    selected: int = 0
    undrawn: tuple[str, ...] = ()
    pictures: PictureStyle = PictureStyle()
    level: float = Field(0.9, gt=0, lt=1)
    form: TypedMix | None = None
    mixes: tuple[TypedMix, ...] = ()
    sheet: SheetToPredict | None = None
    specification: Specification = Specification()
    request: DesignRequest = DesignRequest()
    trials: Trials = Trials()
    design: Design | None = None
    batch: Batch | None = None
    report: ReportSettings | None = None
    life: LifeInputs = LifeInputs()
    log: PredictionLog = PredictionLog()
    ticket: TicketSettings = TicketSettings()
    units: UnitSystem | None = None

    @model_validator(mode="after")
    def _check_selection(self) -> Self:
        if self.results and not 0 <= self.selected < len(self.results.models):
            raise ValueError("the selected model does not exist")
        return self

    @property
    def unit_system(self) -> UnitSystem:
        """The user's choice, or else that of the data."""
        return self.units or system_of((*self.model.table.inputs, self.model.table.target) if self.model else ())

    @property
    def model(self) -> TrainedModel | None:
        return self.results.models[self.selected] if self.results else None

    def read_again(self, encoding: str | None, monitor: Monitor = SILENT) -> Workbook:
        """The workbook as its files now are."""
        return read_files(
            [Path(path) for path in (self.source, *self.joined_sources)], encoding=encoding, monitor=monitor
        )

    @property
    def predicted_file(self) -> tuple[Path, Workbook] | None:
        """The file of the sheet to predict, and its cells as they were read. None for pasted cells."""
        path = self.source
        workbook = self.workbook
        if self.sheet and self.sheet.workbook:
            path = self.sheet.path
            workbook = self.sheet.workbook
        return (Path(path), workbook) if path and workbook else None

    @property
    def files_read(self) -> list[Path]:
        """No export may overwrite these."""
        paths = (
            self.source,
            *self.joined_sources,
            self.sheet and self.sheet.path,
            self.reference and self.reference.path,
        )
        return [Path(path) for path in paths if path]
