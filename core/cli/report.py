"""`chlorcast report`."""

import argparse
from pathlib import Path

from core.cli.limit_arguments import add_limit_arguments, read_whole_limit
from core.cli.out_arguments import add_overwrite_argument
from core.cli.predict import add_sheet_arguments, predict_file
from core.common.errors import InputError
from core.common.files import check_destination, why_unreadable, write_whole
from core.decisions.limits import Limit
from core.export.model_file import load_model
from core.export.report.settings import MOST_LOGO_BYTES, REPORT_KINDS, ReportSettings
from core.export.report.workbook import workbook_bytes
from core.project.reporting import PARTS, report_of
from core.project.storage import is_project, load_project
from core.project.work import Results, Work


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a model file, or a project file")
    parser.add_argument("--predict", type=Path, metavar="DATA", help="a spreadsheet of mixes to predict")
    parser.add_argument("--out", type=Path, required=True, metavar="REPORT.pdf|.xlsx")
    add_overwrite_argument(parser)
    parser.add_argument("--laboratory", "--lab", metavar="NAME")
    parser.add_argument("--project", metavar="NAME")
    parser.add_argument("--author", metavar="NAME")
    parser.add_argument("--logo", type=Path, metavar="PICTURE", help="a PNG or JPEG file")
    parser.add_argument("--paper", type=str.capitalize, choices=["A4", "Letter"])
    parser.add_argument("--without", action="append", choices=list(PARTS), help="a section to leave out")
    add_sheet_arguments(parser)
    add_limit_arguments(parser)


def open_model(path: Path) -> Work:
    """A project file, or else a model file."""
    return load_project(path) if is_project(path) else Work(results=Results(models=(load_model(path),)))


def run(arguments: argparse.Namespace) -> None:
    out = arguments.out
    work = open_model(arguments.model)
    inputs = (arguments.model, arguments.predict, arguments.logo, *work.files_read)
    check_destination(out, tuple(REPORT_KINDS), *inputs, overwrite=arguments.overwrite)
    work = work.model_copy(update={"report": _settings(work.report or ReportSettings(), arguments)})
    if work.model and (limit := read_whole_limit(work.model, arguments)) != Limit():
        work = work.model_copy(update={"limit": limit})
    predicted = None
    if arguments.predict:
        if work.model is None:
            raise InputError(f"{arguments.model.name} holds no trained model to predict with.")
        predicted = [predict_file(work.model, arguments.predict, arguments)]
    report = report_of(work, sheets=predicted)
    content = arguments.pdf_bytes(report) if out.suffix.lower() == ".pdf" else workbook_bytes(report)
    write_whole(out, content, overwrite=arguments.overwrite)
    print(f"Saved {out}" + (f": {predicted[0].tally()}" if predicted else "."))


def _settings(saved: ReportSettings, arguments: argparse.Namespace) -> ReportSettings:
    given = {name: getattr(arguments, name) for name in ("laboratory", "project", "author", "paper")}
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
