"""From the user's work to a report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date

from core import __version__
from core.analysis.comparison import compare
from core.analysis.verdict import mixes
from core.common.errors import InputError
from core.common.monitor import SILENT, Monitor
from core.export.report import sections
from core.export.report.answer import answer
from core.export.report.document import Block, Report, Section
from core.export.report.settings import ReportSettings
from core.project.designing import limit_blocks, proposal_blocks
from core.project.life_section import life_blocks
from core.project.preparation import Prepared, all_predictions, prepare
from core.project.project import Project
from core.project.work import Work
from core.training.sheets import PredictedSheet
from core.training.trained import TrainedModel

NOTICE = "These are predictions, not test results. Confirm a mix by testing before relying on it."


@dataclass(frozen=True, eq=False)
class Sources:
    """What the sections are written from."""

    work: Work
    prepared: Prepared | None
    sheets: Sequence[PredictedSheet]
    monitor: Monitor

    @property
    def model(self) -> TrainedModel:
        assert self.work.model is not None
        return self.work.model


@dataclass(frozen=True)
class Part:
    """A section that the user may pick. `is_ready` must be quick; `write` runs in a job, and may give no blocks."""

    title: str
    write: Callable[[Sources], Sequence[Block]]
    is_ready: Callable[[Work], object] = lambda work: work.model


def _comparison(sources: Sources) -> list[Block]:
    results = sources.work.results
    found = results and compare(results.models, results.outside)
    return sections.comparison(sources.model, found) if found else []


def _has_rivals(work: Work) -> bool:
    results = work.results
    return bool(results and results.models[0].validation and (len(results.models) > 1 or results.outside))


PARTS = {
    "limit": Part(
        "Against the limit",
        lambda s: limit_blocks(s.work, s.sheets, s.monitor),
        lambda work: work.model and work.limit.of(work.model).value,
    ),
    "design": Part(
        "Mix design", lambda s: proposal_blocks(s.work.design, s.work, s.prepared), lambda work: work.design
    ),
    "next": Part("Next tests", lambda s: proposal_blocks(s.work.batch, s.work, s.prepared), lambda work: work.batch),
    "data": Part("Data, and what import changed", lambda s: sections.data(s.model, s.sheets)),
    "method": Part("Method and settings", lambda s: sections.method(s.model)),
    "validation": Part("Validation", lambda s: sections.validation(s.model)),
    "comparison": Part("Comparison of models", _comparison, _has_rivals),
    "sensitivity": Part("Which inputs matter", lambda s: sections.importance(s.model, s.monitor)),
    "life": Part("Service life", lambda s: life_blocks(s.work, s.monitor), lambda work: not work.life.is_blank),
    "mixes": Part("The mixes in full", lambda s: sections.mixes_given(s.sheets)),
}
"""In the order of the report, after the predictions."""


def ready_parts(work: Work) -> dict[str, Part]:
    return {key: part for key, part in PARTS.items() if part.is_ready(work)}


def mixes_in_words(work: Work) -> str:
    """Which mixes page one will show."""
    typed = f"{mixes(len(work.mixes))} that you kept" if work.mixes else "the mix in the form" if work.form else ""
    sheet = "" if not work.sheet else work.sheet.workbook.name if work.sheet.workbook else "the rows with no result"
    if not (typed or sheet):
        return "No mixes yet: type one, or open a sheet of them, on the Predict tab."
    return f"For {', and '.join(filter(None, (typed, sheet)))}."


def report_of(
    work: Work,
    prepared: Prepared | None = None,
    monitor: Monitor = SILENT,
    sheets: Sequence[PredictedSheet] | None = None,
) -> Report:
    """`sheets` stand in for the work's own predictions."""
    if work.workbook and not (prepared and prepared.is_of(work)):
        prepared = prepare(work, monitor)
    project, model, settings = Project(), work.model, work.report or ReportSettings()
    project.start(work, prepared)
    sources = Sources(work, prepared, all_predictions(work, prepared, monitor) if sheets is None else sheets, monitor)
    written = [Section("Predictions", answer(model, sources.sheets, project.out_of_date))] if model else []
    for key, part in ready_parts(work).items():
        monitor.check()
        if key not in settings.left_out and (blocks := part.write(sources)):
            written.append(Section(part.title, blocks))
    if not written:
        raise InputError("There is nothing to report yet: train a model first.")
    facts = [("Project", settings.project), ("Author", settings.author), ("Date", date.today().isoformat())]
    trace = f"Chlorcast {__version__}"
    if model:
        facts += [("Result", model.table.target.header), ("Model", model.name), ("Data", model.table.source)]
        trace += f" · seed {model.plan.validation.seed} · data fingerprint {model.data_fingerprint}"
    return Report(settings, "Prediction report", [fact for fact in facts if fact[1]], NOTICE, trace, written)
