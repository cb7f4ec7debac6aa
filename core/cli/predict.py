"""`chlorcast predict`."""

import argparse
import sys
from pathlib import Path

from core.cli.limit_arguments import add_limit_arguments, read_whole_limit
from core.cli.out_arguments import add_overwrite_argument
from core.cli.output import progress_bar, warn_if_out_of_date
from core.common.files import check_destination
from core.export.prediction_files import PREDICTION_SUFFIXES, save_predictions
from core.importing.reading import read_workbook
from core.prediction.sheets import PredictedSheet, predict_dataset, read_sheet
from core.prediction.verdicts import check_sheet
from core.storage.model_file import load_model
from core.training.distribution import LEVELS
from core.training.trained import TrainedModel


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL")
    parser.add_argument("data", type=Path, metavar="DATA", help="a spreadsheet of mixes")
    parser.add_argument("--out", type=Path, required=True, metavar="TABLE.csv|.xlsx")
    add_overwrite_argument(parser)
    add_sheet_arguments(parser)
    add_limit_arguments(parser)


def add_sheet_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--sheet", metavar="NAME", help="the sheet that holds the mixes")
    parser.add_argument("--encoding", metavar="NAME", help="the encoding of a text file, such as cp1251")
    parser.add_argument("--level", type=float, choices=LEVELS, default=0.9, help="the interval's confidence")
    parser.add_argument("--early", action="store_true", help="let a mix's result in DATA sharpen its later ages")


def predict_file(model: TrainedModel, path: Path, arguments: argparse.Namespace) -> PredictedSheet:
    """Also tells how the sheet was read, beginning with the rows that were passed over or are hidden."""
    dataset = read_sheet(model, read_workbook(path, encoding=arguments.encoding), arguments.sheet)
    with progress_bar("Predicting") as monitor:
        sheet = predict_dataset(model, dataset, arguments.level, arguments.early, monitor)
    for cell, message in sheet.changes:
        print(f"{path.name}, {cell}: {message}", file=sys.stderr)
    return sheet


def run(arguments: argparse.Namespace) -> None:
    check_destination(
        arguments.out, PREDICTION_SUFFIXES, arguments.data, arguments.model, overwrite=arguments.overwrite
    )
    model = load_model(arguments.model)
    warn_if_out_of_date(model)
    limit = read_whole_limit(model, arguments)
    sheet = check_sheet(model, predict_file(model, arguments.data, arguments), limit)
    save_predictions(model, sheet, arguments.out, overwrite=arguments.overwrite)
    print(f"Saved {arguments.out}: {sheet.tally()}")
