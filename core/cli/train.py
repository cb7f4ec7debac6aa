"""`chlorcast train`."""

import argparse
from pathlib import Path

from core.analysis.every_test import every_test_errors
from core.analysis.score_tables import scores_table
from core.analysis.verdict import error_in_words
from core.cli.output import print_json, print_table
from core.cli.training_run import add_training_arguments, base_choices, run_training, summary
from core.common.errors import InputError
from core.models.registry import MODELS
from core.optimizers.registry import OPTIMIZERS
from core.storage.model_file import rows_notice, save_model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="M.chlormodel")
    parser.add_argument("--model", choices=list(MODELS), default="auto")
    parser.add_argument("--optimizer", choices=["none", *OPTIMIZERS], help="by default, that of the model's paper")
    add_training_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    if arguments.optimizer not in (None, "none") and not MODELS[arguments.model].searchable:
        searchable = ", ".join(name for name, entry in MODELS.items() if entry.searchable)
        raise InputError(f"The {arguments.model} model takes no optimiser. Those that do are: {searchable}.")
    optimizers = (arguments.optimizer,) if arguments.optimizer else ()
    choices = base_choices(arguments).replace(models=(arguments.model,), optimizers=optimizers)
    (model,) = run_training(arguments, choices).models
    save_model(model, arguments.out)
    if arguments.json:
        print_json(summary(model))
        return
    print(*error_in_words(model), sep="\n")
    print_table(scores_table(model))
    if others := every_test_errors(model):
        print_table(others)
    print(f"\nSaved {arguments.out}. {rows_notice(model)}")
