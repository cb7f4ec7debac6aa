"""`chlorcast report`."""

import argparse
import sys
from pathlib import Path

from core.cli.limit_arguments import add_specification_arguments, read_specification
from core.cli.out_arguments import add_overwrite_argument
from core.cli.output import warn_if_out_of_date
from core.cli.predict import add_sheet_arguments, predict_file
from core.common.errors import InputError
from core.common.files import check_destination, why_unreadable, write_whole
from core.export.report.document import Report
from core.export.report.settings import AUDIENCES, MOST_LOGO_BYTES, REPORT_KINDS, ReportSettings
from core.export.report.workbook import workbook_bytes
from core.figures.display_units import SYSTEMS, units_in_use
from core.project.opening import is_project, load_project
from core.project.out_of_date import with_marked_models
from core.project.preparation import predict_sheet, prepared_for
from core.project.reported_mixes import candidates, chosen_rows, default_choice, keys_named, listed, sheet_keys
from core.project.reporting import PARTS, client_report, technical_report
from core.project.state import ProjectState, TrainingRun
from core.project.ticket_mixes import usual_paper
from core.storage.model_file import load_model
from core.training.model_set import ModelSet


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a model file, or a project file")
    parser.add_argument("--predict", type=Path, metavar="DATA", help="a spreadsheet of mixes to predict")
    parser.add_argument("--out", type=Path, required=True, metavar="REPORT.pdf|.xlsx")
    add_overwrite_argument(parser)
    parser.add_argument(
        "--kind", choices=list(AUDIENCES), default="client", help="client, the default, holds only the mixes reported"
    )
    parser.add_argument("--mix", action="append", metavar="NAME", help="a mix for the client report; may be repeated")
    parser.add_argument("--laboratory", "--lab", metavar="NAME")
    parser.add_argument("--project", metavar="NAME")
    parser.add_argument("--client", metavar="NAME")
    parser.add_argument("--number", metavar="TEXT", help="the report's number")
    parser.add_argument("--revision", metavar="TEXT")
    parser.add_argument("--curing", metavar="TEXT", help="how the specimens are to be cured")
    parser.add_argument("--remarks", metavar="TEXT")
    parser.add_argument("--units", type=str.lower, choices=list(SYSTEMS), help="by default, those of the data")
    parser.add_argument("--author", metavar="NAME")
    parser.add_argument("--logo", type=Path, metavar="PICTURE", help="a PNG or JPEG file")
    parser.add_argument("--paper", type=str.capitalize, choices=["A4", "Letter"], help="Letter with US units")
    parser.add_argument("--without", action="append", choices=list(PARTS), help="a section to leave out")
    add_sheet_arguments(parser)
    add_specification_arguments(parser)


def open_model(path: Path) -> ProjectState:
    """A project file, or else a model file, to export from. The user is told if its model is out of date."""
    if is_project(path):
        state = with_marked_models(load_project(path), None)
    else:
        state = ProjectState(results=TrainingRun(models=(load_model(path),)))
    if state.model:
        warn_if_out_of_date(state.model)
    return state


def run(arguments: argparse.Namespace) -> None:
    out = arguments.out
    state = open_model(arguments.model)
    inputs = (arguments.model, arguments.predict, *arguments.join, arguments.logo, *state.files_read)
    check_destination(out, tuple(REPORT_KINDS), *inputs, overwrite=arguments.overwrite)
    system = arguments.units or state.unit_system
    saved = state.report or ReportSettings(paper=usual_paper(system, None))
    state = state.model_copy(update={"report": _settings(saved, arguments)})
    if state.model:
        specification = read_specification(ModelSet.of(state.model), arguments, state.specification)
        state = state.model_copy(update={"specification": specification})
    with units_in_use(system):
        _write(state, arguments)


def _write(state: ProjectState, arguments: argparse.Namespace) -> None:
    out = arguments.out
    sheet = None
    if arguments.predict:
        if state.model is None:
            raise InputError(f"{arguments.model.name} holds no trained model to predict with.")
        sheet = predict_file(state.model, arguments.predict, arguments, arguments.join)
    if arguments.kind == "technical":
        if arguments.mix:
            raise InputError("--mix is for a client report: the technical report holds every mix.")
        report = technical_report(state, sheets=[sheet] if sheet else None)
    elif sheet:
        if arguments.mix:
            chosen = keys_named(sheet_keys(sheet), arguments.mix)
        else:
            chosen = sheet_keys(sheet)
        sheet = chosen_rows(sheet, chosen)
        report = client_report(state, chosen=chosen, sheet=sheet)
    else:
        report = _project_report(state, arguments.mix)
    if out.suffix.lower() == ".pdf":
        content = arguments.painter.pdf(report)
    else:
        content = workbook_bytes(report)
    write_whole(out, content, overwrite=arguments.overwrite)
    if sheet:
        for cell, message in sheet.changes:
            print(f"{sheet.source}, {cell}: {message}", file=sys.stderr)
    print(f"Saved {out}" + (f": {sheet.tally()}" if sheet else "."))


def _project_report(state: ProjectState, names: list[str] | None) -> Report:
    """A client report on mixes that the project itself holds."""
    prepared = prepared_for(state, None)
    sheet = predict_sheet(state, prepared)
    keys = candidates(state, sheet)
    if names:
        chosen = keys_named(keys, names)
    else:
        chosen = default_choice(state, keys)
    if keys and not chosen:
        raise InputError(f"Say with --mix which mixes the client may see, or use --kind technical: {listed(keys)}.")
    if not keys:
        print("No mix is reported: give --predict, or --kind technical for the model in full.", file=sys.stderr)
    elif not names and len(keys) > 1:
        others = [key for key in keys if key not in chosen]
        print(f"The report is on {listed(chosen)}. Name others with --mix: {listed(others)}.", file=sys.stderr)
    return client_report(state, prepared, chosen=chosen, sheet=sheet)


def _settings(saved: ReportSettings, arguments: argparse.Namespace) -> ReportSettings:
    given = {name: getattr(arguments, name) for name, field in ReportSettings.model_fields.items() if field.title}
    given |= {"left_out": arguments.without, "logo": arguments.logo and _read_logo(arguments.logo)}
    return ReportSettings.parse(dict(saved) | {name: value for name, value in given.items() if value is not None})


def _read_logo(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            picture = file.read(MOST_LOGO_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path.name} could not be opened: {why_unreadable(error)}.") from None
    if len(picture) > MOST_LOGO_BYTES or not picture.startswith((b"\x89PNG", b"\xff\xd8")):
        raise InputError(f"{path.name} is not a PNG or JPEG picture of at most {MOST_LOGO_BYTES >> 20} MB.")
    return picture
