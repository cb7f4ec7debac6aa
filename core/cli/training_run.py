"""What `train` and `compare` share: their arguments, and the run itself."""

import argparse
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

from core.cli.data_arguments import add_data_arguments, assignments, read_data, read_options
from core.cli.output import progress_bar
from core.cli.reading_notes import print_reading_notes
from core.common.errors import InputError
from core.common.files import check_destination
from core.project.examples import examples
from core.project.preparation import prepare, train_models
from core.project.state import ProjectState, Reference, TrainingRun
from core.storage.model_file import MODEL_FORMAT
from core.training.choices import Choices
from core.training.plan import ValidationSettings
from core.training.trained import TrainedModel
from core.training.workers import Workers


def add_training_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_arguments(parser)
    shipped = ", ".join(key for key, example in examples().items() if example.reference)
    parser.add_argument("--reference", metavar="NAME|FILE", help=f"add DATA to reference data: {shipped}, or a table")
    parser.add_argument(
        "--preset", choices=["recommended", "published"], help="published with --paper, or else recommended"
    )
    parser.add_argument("--scheme", choices=["kfold", "repeated", "split", "studies"], help="what is held out")
    parser.add_argument("--folds", metavar="K", help="5 by default; 0 skips testing")
    parser.add_argument("--repeats", metavar="N", help="for --scheme repeated")
    parser.add_argument("--seed", metavar="N")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="a model or optimiser setting")
    parser.add_argument("--json", action="store_true", help="print the scores as JSON")


def base_choices(arguments: argparse.Namespace) -> Choices:
    given = {name: getattr(arguments, name) for name in ("scheme", "folds", "repeats", "seed")}
    validation = ValidationSettings.parse({name: value for name, value in given.items() if value is not None})
    if arguments.repeats and validation.scheme != "repeated":
        raise InputError("--repeats needs --scheme repeated.")
    return Choices(
        preset=arguments.preset or "recommended", settings=assignments(arguments.set, "--set"), validation=validation
    )


def run_training(
    arguments: argparse.Namespace, choices: Choices, outside_column: str = "", audits: bool = False
) -> TrainingRun:
    shipped = examples().get(arguments.reference)
    own_reference = None
    if arguments.reference and not shipped:
        own_reference = Path(arguments.reference)
    if arguments.out:
        check_destination(arguments.out, (MODEL_FORMAT.suffix,), arguments.data, *arguments.join, own_reference)
    choices.refuse_unused_settings()
    workbook = read_data(arguments)
    state = ProjectState(
        workbook=workbook,
        options=read_options(arguments, workbook),
        reference=Reference.shipped(shipped) if shipped else Reference.read(own_reference) if own_reference else None,
        outside_column=outside_column,
        choices=choices,
    )
    prepared = prepare(state)
    print_reading_notes(prepared)
    for cell, assumption in prepared.data.origin.changes if prepared.data and state.reference else ():
        if not cell:
            print(assumption, file=sys.stderr)
    single_fit = not choices.validation.folds and len(choices.plans()) == 1
    # No other thread runs yet, so on Linux the workers can be forked, with the libraries already loaded.
    workers = Workers(0 if single_fit else None, "fork" if sys.platform == "linux" else "spawn")
    with closing(workers), progress_bar("Training") as monitor:
        return train_models(state, prepared, monitor, workers, audits=audits)


def summary(model: TrainedModel) -> dict[str, Any]:
    """A model's scores, for `--json`."""
    trials = model.validation.trials if model.validation else {}
    names = {"mix": "new_mix", "study": "new_laboratory", "own": "own_mixes", "without_own": "reference_only"}
    return {
        "model": model.plan.abbreviation,
        "validation": _held_out_scores(model),
        "held_out": {
            names[case]: trial.held_out.scores.model_dump()
            | {"mixes": trial.held_out.mix_count, "covered": trial.coverage(0.9)}
            for case, trial in trials.items()
            if case in names
        },
        "early_result": model.early.model_dump(include={"mixes", "without", "with_early"}) if model.early else None,
        "other_tests": {other.table.target.header: _held_out_scores(other) for other in model.others},
        "links": [
            link.model_dump(include={"test", "age", "slope", "mixes", "without", "with_early"}) for link in model.links
        ],
        "training": model.training.model_dump(),
        "evaluations": model.evaluations,
        "search_seconds": model.search_seconds,
    }


def _held_out_scores(model: TrainedModel) -> dict[str, Any] | None:
    return model.main_trial.held_out.scores.model_dump() if model.main_trial else None
