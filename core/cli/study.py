"""`chlorcast study`."""

import argparse
import sys
from contextlib import closing

from core.analysis.optimizer_study import StudySettings, findings_table, head_to_head_table, run_study
from core.cli.data_arguments import add_data_arguments, read_options
from core.cli.export_arguments import add_export_arguments, export, export_style
from core.cli.output import print_json, print_table, progress_bar
from core.cli.reading_notes import print_reading_notes
from core.common.errors import InputError
from core.common.settings import PRESETS
from core.export.study.searches import optimizer_study_contents
from core.importing.reading import read_workbook
from core.models.registry import MODELS
from core.project.preparation import prepare
from core.project.state import ProjectState
from core.training.workers import Workers


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_arguments(parser)
    searchable = [name for name, entry in MODELS.items() if entry.searchable]
    parser.add_argument("--model", choices=searchable, help="elm by default")
    parser.add_argument("--preset", choices=list(PRESETS))
    parser.add_argument("--seeds", metavar="N", help="8 by default")
    parser.add_argument("--evaluations", metavar="N", help="for every search; by default, the model's usual number")
    parser.add_argument("--folds", metavar="K", help="5 by default")
    parser.add_argument("--seed", metavar="N", help="the first seed")
    parser.add_argument("--json", action="store_true", help="print the findings as JSON")
    add_export_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    given = {name: getattr(arguments, name) for name in StudySettings.model_fields}
    settings = StudySettings.parse({name: value for name, value in given.items() if value is not None})
    style = export_style(arguments)
    workbook = read_workbook(arguments.data, encoding=arguments.encoding)
    prepared = prepare(ProjectState(workbook=workbook, options=read_options(arguments, workbook)))
    print_reading_notes(prepared)
    if prepared.obstacle or prepared.data is None:
        raise InputError(prepared.obstacle)
    workers = Workers(None, "fork" if sys.platform == "linux" else "spawn")
    with closing(workers), progress_bar("Searching") as monitor:
        study = run_study(prepared.data.table, settings, monitor, workers)
    tables = {"findings": findings_table(study), "head_to_head": head_to_head_table(study)}
    if arguments.json:
        print_json(
            {key: [dict(zip(each.headers, row, strict=True)) for row in each.rows] for key, each in tables.items()}
        )
    else:
        for table in tables.values():
            print_table(table)
    if arguments.export:
        export(arguments, optimizer_study_contents(study), style)
