"""From the user's work to a report: for a client, or for the laboratory itself."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date

from core import __version__
from core.analysis.comparison import compare
from core.common.errors import InputError
from core.common.monitor import SILENT, Monitor
from core.export.marks import page_marks
from core.export.report import sections
from core.export.report.answer import answer, tested_age
from core.export.report.document import Block, Report, Section
from core.export.report.settings import ReportSettings
from core.prediction.sheets import PredictedSheet
from core.project.client_report import client_sections, client_sheets
from core.project.designing import proposal_blocks, specification_blocks
from core.project.life_section import life_blocks
from core.project.out_of_date import with_marked_models
from core.project.preparation import Prepared, all_predictions, predict_sheet, prepared_for
from core.project.reported_mixes import MixKey, Place, candidates, default_choice
from core.project.state import ProjectState
from core.training.trained import TrainedModel

NOTICE = "These are predictions, not test results. Confirm a mix by testing before relying on it."


@dataclass(frozen=True, eq=False)
class Sources:
    """What the sections are written from."""

    state: ProjectState
    prepared: Prepared | None
    sheets: Sequence[PredictedSheet]
    monitor: Monitor

    @property
    def model(self) -> TrainedModel:
        assert self.state.model is not None
        return self.state.model


@dataclass(frozen=True)
class Part:
    """A section that the user may pick. `is_ready` must be quick; `write` runs in a job, and may give no blocks."""

    title: str
    write: Callable[[Sources], Sequence[Block]]
    is_ready: Callable[[ProjectState], object] = lambda state: state.model


def _comparison(sources: Sources) -> list[Block]:
    results = sources.state.results
    if results and (found := compare(results.models, results.outside)):
        return sections.comparison(sources.model, found, results.outside)
    return []


def _has_rivals(state: ProjectState) -> bool:
    results = state.results
    return bool(results and results.models[0].validation and (len(results.models) > 1 or results.outside))


def _has_rows(state: ProjectState) -> bool:
    return bool(state.model and not state.model.summary)


PARTS = {
    "limit": Part(
        "Against the specification",
        lambda s: specification_blocks(s.state, s.sheets, s.monitor),
        lambda state: state.model and state.specification.requirements,
    ),
    "design": Part(
        "Mix design", lambda s: proposal_blocks(s.state.design, s.state, s.prepared), lambda state: state.design
    ),
    "next": Part(
        "Next tests", lambda s: proposal_blocks(s.state.batch, s.state, s.prepared), lambda state: state.batch
    ),
    "data": Part("Data, and what import changed", lambda s: sections.data(s.model, s.sheets), _has_rows),
    "method": Part("Method and settings", lambda s: sections.method(s.model)),
    "validation": Part("Validation", lambda s: sections.validation(s.model), _has_rows),
    "comparison": Part("Comparison of models", _comparison, _has_rivals),
    "sensitivity": Part("Which inputs matter", lambda s: sections.importance(s.model, s.monitor), _has_rows),
    "life": Part("Service life", lambda s: life_blocks(s.state, s.monitor), lambda state: not state.life.is_blank),
    "mixes": Part("The mixes in full", lambda s: sections.mixes_given(s.model, s.sheets)),
}
"""In the order of the technical report, after the predictions."""


def ready_parts(state: ProjectState) -> dict[str, Part]:
    return {key: part for key, part in PARTS.items() if part.is_ready(state)}


def client_report(
    state: ProjectState,
    prepared: Prepared | None = None,
    monitor: Monitor = SILENT,
    chosen: Collection[MixKey] | None = None,
    sheet: PredictedSheet | None = None,
) -> Report:
    """On the `chosen` mixes, or else on the default one. `sheet` stands in for the work's own."""
    prepared = prepared_for(state, prepared, monitor)
    state = with_marked_models(state, prepared)
    if sheet is None and (chosen is None or any(key.place is Place.SHEET for key in chosen)):
        sheet = predict_sheet(state, prepared, monitor)
    if chosen is None:
        chosen = default_choice(state, candidates(state, sheet))
    sheets = client_sheets(state, sheet, set(chosen), monitor)
    written = client_sections(state, sheets, set(chosen), monitor)
    return replace(_report(state, written, is_internal=False), issued=sheets)


def technical_report(
    state: ProjectState,
    prepared: Prepared | None = None,
    monitor: Monitor = SILENT,
    sheets: Sequence[PredictedSheet] | None = None,
) -> Report:
    """All that the project holds, for the laboratory alone. `sheets` stand in for the work's own predictions."""
    prepared = prepared_for(state, prepared, monitor)
    state = with_marked_models(state, prepared)
    if sheets is None:
        sheets = all_predictions(state, prepared, monitor)
    sources = Sources(state, prepared, sheets, monitor)
    left_out = (state.report or ReportSettings()).left_out
    written = []
    if state.model:
        written.append(Section("Predictions", answer(state.model, sheets)))
    if state.report and state.report.remarks:
        written.append(Section("Remarks", [state.report.remarks]))
    for key, part in ready_parts(state).items():
        monitor.check()
        if key not in left_out and (blocks := part.write(sources)):
            written.append(Section(part.title, blocks))
    return _report(state, written, is_internal=True)


def _report(state: ProjectState, written: Sequence[Section], is_internal: bool) -> Report:
    if not written:
        raise InputError("There is nothing to report yet: train a model, or work out a service life.")
    settings = state.report or ReportSettings()
    facts = {"Client": settings.client, "Project": settings.project, "Report number": settings.number}
    facts |= {"Revision": settings.revision, "Date": date.today().isoformat(), "Author": settings.author}
    facts["Curing"] = settings.curing
    trace = [f"Chlorcast {__version__}"]
    if model := state.model:
        if is_internal or not state.specification.requirements:
            facts |= {"Result": model.table.target.header, "Age at test": tested_age(model)}
        if is_internal:
            facts |= {"Model": model.name, "Data": model.table.source}
            trace.append(f"seed {model.plan.validation.seed}")
        trace.append(f"data fingerprint {model.data_fingerprint}")
    title = "Technical report" if is_internal else "Prediction report"
    stated = [(label, value) for label, value in facts.items() if value]
    marks = page_marks(model.out_of_date if model else "", is_internal)
    return Report(settings, title, stated, NOTICE, " · ".join(trace), written, is_internal, marks)
