"""`chlorcast predict`."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from core.cli.data_arguments import add_join_argument
from core.cli.limit_arguments import add_specification_arguments, read_specification
from core.cli.out_arguments import add_overwrite_argument
from core.cli.output import progress_bar, warn_if_out_of_date
from core.common.files import check_destination
from core.export.prediction_files import PREDICTION_SUFFIXES, save_predictions
from core.export.workbook_copy.saving import copy_suffix, save_copy
from core.importing.joining.files import read_files, require_joined
from core.importing.workbook import Workbook
from core.prediction.sheets import PredictedSheet, predict_dataset, read_sheet
from core.prediction.verdicts import check_sheet
from core.storage.model_file import load_model
from core.training.distribution import LEVELS
from core.training.model_set import ModelSet
from core.training.trained import TrainedModel


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL")
    parser.add_argument("data", type=Path, metavar="DATA", help="a spreadsheet of mixes")
    parser.add_argument("--out", type=Path, required=True, metavar="TABLE.csv|.xlsx")
    parser.add_argument(
        "--copy", action="store_true", help="make --out a copy of the whole of DATA, with predictions beside its rows"
    )
    add_overwrite_argument(parser)
    add_sheet_arguments(parser)
    add_specification_arguments(parser)


def add_sheet_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--sheet", metavar="NAME", help="the sheet that holds the mixes")
    add_join_argument(parser)
    parser.add_argument("--encoding", metavar="NAME", help="the encoding of a text file, such as cp1251")
    parser.add_argument("--level", type=float, choices=LEVELS, default=0.9, help="the interval's confidence")
    parser.add_argument(
        "--early", action="store_true", help="let a mix's earlier results and other tests in DATA sharpen it"
    )


def predict_file(
    model: TrainedModel, path: Path, arguments: argparse.Namespace, joined: Sequence[Path] = ()
) -> PredictedSheet:
    return _predict(model, read_files([path, *joined], encoding=arguments.encoding), len(joined), arguments)


def _predict(
    model: TrainedModel, workbook: Workbook, files_joined: int, arguments: argparse.Namespace
) -> PredictedSheet:
    """Also tells how the sheet was read, beginning with the rows that were passed over or are hidden."""
    dataset = read_sheet(model, workbook, arguments.sheet)
    require_joined(dataset.sheets, files_joined)
    with progress_bar("Predicting") as monitor:
        sheet = predict_dataset(model, dataset, arguments.level, arguments.early, monitor)
    for cell, message in sheet.changes:
        print(f"{workbook.name}, {cell}: {message}", file=sys.stderr)
    return sheet


def run(arguments: argparse.Namespace) -> None:
    files = [arguments.data, *arguments.join]
    workbook = read_files(files, encoding=arguments.encoding)
    suffixes = (copy_suffix(arguments.data),) if arguments.copy else PREDICTION_SUFFIXES
    check_destination(arguments.out, suffixes, *files, arguments.model, overwrite=arguments.overwrite)
    model = load_model(arguments.model)
    warn_if_out_of_date(model)
    specification = read_specification(ModelSet.of(model), arguments)
    sheet = check_sheet(model, _predict(model, workbook, len(arguments.join), arguments), specification)
    remark = ""
    if arguments.copy:
        remark = save_copy(model, sheet, arguments.data, workbook, arguments.out, overwrite=arguments.overwrite)
    else:
        save_predictions(model, sheet, arguments.out, overwrite=arguments.overwrite)
    print(f"Saved {arguments.out}: {sheet.tally()} {remark}".strip())
