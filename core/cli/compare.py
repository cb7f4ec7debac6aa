"""`chlorcast compare`."""

import argparse
from pathlib import Path

from core.analysis.comparison import best_of, compare
from core.analysis.score_tables import paper_table, ranking_table, tests_table
from core.analysis.verdict import verdict
from core.cli.export_arguments import add_export_arguments, export, export_style
from core.cli.output import print_json, print_table
from core.cli.training_run import add_training_arguments, base_choices, run_training, summary
from core.common.errors import InputError
from core.data.grouping import LEAST_MIXES
from core.models.registry import COMPARED_MODELS, MODELS
from core.optimizers.registry import OPTIMIZERS
from core.project.publishing import study_of, undrawn_besides
from core.project.state import ProjectState
from core.storage.model_file import save_model
from core.training.choices import STUDIES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", action="append", choices=list(MODELS), help="repeat for each; by default, all")
    parser.add_argument("--optimizer", action="append", choices=["none", *OPTIMIZERS], help="repeat for each")
    parser.add_argument("--paper", choices=list(STUDIES), help="redo that paper's whole study")
    parser.add_argument("--refit", action="append", default=[], metavar="COLUMN", help="also train on these alone")
    parser.add_argument("--outside", default="", metavar="COLUMN", help="rank somebody else's predictions too")
    parser.add_argument("--out", type=Path, metavar="M.chlormodel", help="save the best model")
    add_training_arguments(parser)
    add_export_arguments(parser)
    parser.add_argument(
        "--draw", action="append", default=[], metavar="NAME", help="export charts of these models alone"
    )


def run(arguments: argparse.Namespace) -> None:
    choices = base_choices(arguments).replace(models=COMPARED_MODELS, refit_inputs=tuple(arguments.refit))
    if not choices.validation.folds:
        raise InputError("Models are compared on held-out mixes, so --folds cannot be 0.")
    if arguments.paper:
        choices = choices.as_study(arguments.paper)
    choices = choices.replace(
        models=tuple(dict.fromkeys(arguments.model or choices.models)),
        optimizers=tuple(dict.fromkeys(arguments.optimizer or choices.optimizers)),
        preset=arguments.preset or choices.preset,
    )
    style = export_style(arguments)
    if arguments.draw and not arguments.export:
        raise InputError("--draw needs --export FOLDER.")
    full_names = {plan.abbreviation.casefold(): plan.name for plan in choices.plans()}
    drawn = [full_names.get(name.casefold(), name) for name in arguments.draw]
    undrawn = undrawn_besides(list(full_names.values()), drawn)
    results = run_training(arguments, choices, arguments.outside, audits=bool(arguments.export))
    if arguments.export:
        state = ProjectState(choices=choices, outside_column=arguments.outside, results=results, undrawn=undrawn)
        export(arguments, study_of(state, None), style)
    comparison = compare(results.models, results.outside)
    if comparison is None:
        raise InputError(f"Models are compared on held-out mixes, which takes at least {LEAST_MIXES} different mixes.")
    if arguments.out:
        save_model(results.models[best_of(results.models)], arguments.out)
    target = results.models[0].table.target
    by_paper = paper_table(results.models)
    if arguments.json:
        ranking = [
            (summary(entry.model) if entry.model else {"model": entry.name})
            | {"validation": entry.held_out.scores.model_dump(), "mean_rank": float(rank)}
            for entry, rank in zip(comparison.ranked, comparison.mean_ranks, strict=True)
        ]
        for_scripts = {model.name: model.plan.abbreviation for model in results.models}
        tests = [
            {
                "model": for_scripts.get(c.first.name, c.first.name),
                "against": for_scripts.get(c.second.name, c.second.name),
                "gain": c.gain,
                "low": c.low,
                "high": c.high,
                "p": c.p,
            }
            for c in comparison.contrasts
        ]
        optimistic = None
        if by_paper:
            optimistic = [
                dict(zip(by_paper.headers, [for_scripts[str(name)], *cells], strict=True))
                for name, *cells in by_paper.rows
            ]
        extras = {"friedman_p": comparison.friedman_p, "optimistic_paper_protocol": optimistic}
        print_json({"verdict": verdict(comparison), "ranking": ranking, "tests": tests} | extras)
        return
    print(*verdict(comparison), sep="\n")
    for table in filter(None, (ranking_table(comparison, target), tests_table(comparison, target), by_paper)):
        print_table(table)
