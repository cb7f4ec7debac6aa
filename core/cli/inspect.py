"""`chlorcast inspect`."""

import argparse

from core.analysis.figures import Table
from core.cli.data_arguments import add_data_arguments, read_options
from core.cli.output import print_json, print_table
from core.common.formatting import count
from core.data.build import build_dataset
from core.data.reading import read_workbook


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print every value, as JSON")


def run(arguments: argparse.Namespace) -> None:
    dataset = build_dataset(read_workbook(arguments.data, encoding=arguments.encoding), read_options(arguments))
    if arguments.json:
        columns = [
            {
                "header": c.spec.header,
                "role": c.role,
                "meaning": c.spec.meaning,
                "unit": c.spec.unit,
                "values": c.shown(),
            }
            for c in dataset.columns
        ]
        problems = [{"cell": problem.cell, "message": problem.message} for problem in dataset.problems]
        print_json({"sheet": dataset.sheet, "rows": len(dataset), "columns": columns, "problems": problems})
        return
    rows = [[c.spec.header, c.role, c.spec.meaning, c.spec.unit] for c in dataset.columns]
    print_table(Table(f"{dataset.sheet}: {count(len(dataset), 'row')}", ["Column", "Role", "Meaning", "Unit"], rows))
    print(f"\n{count(len(dataset.problems), 'problem')}")
    for problem in dataset.problems:
        print(f"{problem.cell}: {problem.message}")
