"""`chlorcast share`."""

import argparse
from contextlib import closing
from pathlib import Path

from core.cli.calculator import start_workers
from core.cli.output import progress_bar
from core.cli.report import open_model
from core.common.errors import InputError
from core.common.files import check_destination
from core.export.sharing.stand_ins import shared_model
from core.export.sharing.wording import shared_notice
from core.storage.model_file import MODEL_FORMAT, save_model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a model file, or a project file")
    parser.add_argument("--out", type=Path, required=True, metavar="M.chlormodel")


def run(arguments: argparse.Namespace) -> None:
    state = open_model(arguments.model)
    check_destination(arguments.out, (MODEL_FORMAT.suffix,), arguments.model, *state.files_read)
    if not state.results or not (model := state.model):
        raise InputError(f"{arguments.model.name} holds no trained model.")
    with closing(start_workers()) as workers, progress_bar("Training") as monitor:
        shared = shared_model(model, state.results.models, monitor, workers)
    save_model(shared, arguments.out)
    print(f"Saved {arguments.out}. {shared_notice(shared, model)}")
