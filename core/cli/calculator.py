"""`chlorcast calculator`."""

import argparse
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from core.cli.out_arguments import add_overwrite_argument
from core.cli.output import print_table, progress_bar
from core.cli.report import open_model
from core.common.errors import InputError
from core.common.files import check_destination, write_whole
from core.export.calculator import candidates
from core.export.calculator.models import FORMULAS
from core.export.calculator.workbook import calculator_bytes, rows_notice
from core.export.sharing.stand_ins import row_free_stand_ins, train_stand_ins
from core.export.sharing.wording import with_error
from core.training.trained import TrainedModel
from core.training.workers import Workers


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a model file, or a project file")
    parser.add_argument("--out", type=Path, required=True, metavar="CALCULATOR.xlsx")
    add_overwrite_argument(parser)
    parser.add_argument("--use", choices=list(FORMULAS), help="export this kind of model, even if it holds tested rows")
    parser.add_argument("--internal", action="store_true", help="keep the list of laboratories and the file's name")


def run(arguments: argparse.Namespace) -> None:
    state = open_model(arguments.model)
    check_destination(arguments.out, (".xlsx",), arguments.model, *state.files_read, overwrite=arguments.overwrite)
    if not state.results or not (model := state.model):
        raise InputError(f"{arguments.model.name} holds no trained model.")
    if arguments.use is None and candidates.needs_stand_in(model):
        print(f"{candidates.why_not(model)} The best that holds no tested row is sought in its place.", flush=True)
        model = _stand_in(model, state.results.models, None)
    elif arguments.use not in (None, model.plan.model):
        model = _stand_in(model, state.results.models, arguments.use)
    model = candidates.as_exported(model, arguments.internal)
    write_whole(arguments.out, calculator_bytes(model), overwrite=arguments.overwrite)
    print(f"Saved {arguments.out}: {with_error(model)}. {rows_notice(model)}".strip())


def start_workers() -> Workers:
    """No other thread runs yet, so on Linux the workers can be forked, with the libraries already loaded."""
    return Workers(None, "fork" if sys.platform == "linux" else "spawn")


def _stand_in(model: TrainedModel, run: Sequence[TrainedModel], wanted: str | None) -> TrainedModel:
    """The kind that is wanted, or else the best that holds no row."""
    found = candidates.already_trained(run)
    with closing(start_workers()) as workers, progress_bar("Training") as monitor:
        if wanted:
            found = [each for each in found if each.plan.model == wanted]
            found = found or train_stand_ins(model, [wanted], monitor, workers)
        else:
            found = row_free_stand_ins(model, found, monitor, workers)
    print_table(candidates.candidates_table(model, found))
    return found[0]
