"""`chlorcast calculator`."""

import argparse
import sys
from contextlib import closing
from pathlib import Path

from core.cli.out_arguments import add_overwrite_argument
from core.cli.output import print_table, progress_bar
from core.cli.report import open_model
from core.common.errors import InputError
from core.common.files import check_destination, write_whole
from core.export.calculator import candidates
from core.export.calculator.models import FORMULAS
from core.export.calculator.workbook import calculator_bytes, can_export, rows_notice
from core.training.trained import TrainedModel
from core.training.workers import Workers


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a model file, or a project file")
    parser.add_argument("--out", type=Path, required=True, metavar="CALCULATOR.xlsx")
    add_overwrite_argument(parser)
    parser.add_argument("--use", choices=list(FORMULAS), help="export this kind of model, trained on MODEL's rows")


def run(arguments: argparse.Namespace) -> None:
    work = open_model(arguments.model)
    check_destination(arguments.out, (".xlsx",), arguments.model, *work.files_read, overwrite=arguments.overwrite)
    if not work.results or not (model := work.model):
        raise InputError(f"{arguments.model.name} holds no trained model.")
    if not can_export(model) or arguments.use not in (None, model.plan.model):
        model = _stand_in(model, candidates.already_trained(work.results.models), arguments.use)
    write_whole(arguments.out, calculator_bytes(model), overwrite=arguments.overwrite)
    print(f"Saved {arguments.out}: {candidates.with_error(model)}. {rows_notice(model)}".strip())


def _stand_in(model: TrainedModel, found: list[TrainedModel], wanted: str | None) -> TrainedModel:
    found = [each for each in found if wanted in (None, each.plan.model)]
    kinds = [kind for kind in candidates.missing_kinds(found) if wanted in (None, kind)]
    if not wanted:
        print(f"{candidates.why_not(model)} The best of them is exported in its place.", flush=True)
    # No other thread runs yet, so on Linux the workers can be forked, with the libraries already loaded.
    workers = Workers(None, "fork" if sys.platform == "linux" else "spawn")
    with closing(workers), progress_bar("Training") as monitor:
        found = candidates.ranked([*found, *candidates.train_candidates(model, kinds, monitor, workers)])
    print_table(candidates.candidates_table(model, found))
    return found[0]
