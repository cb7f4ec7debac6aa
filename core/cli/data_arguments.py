"""The arguments of every command that reads training data."""

import argparse
from pathlib import Path

from core.common.errors import InputError
from core.data.options import ReadOptions


def add_data_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA", help="a spreadsheet of mixes and results")
    parser.add_argument("--sheet", metavar="NAME", help="the sheet that holds the table")
    parser.add_argument("--encoding", metavar="NAME", help="the encoding of a text file, such as cp1251")
    parser.add_argument("--target", metavar="COLUMN", help="the result to predict")
    parser.add_argument("--study", metavar="COLUMN", help="the column that names each row's laboratory or study")
    parser.add_argument("--input", action="append", default=[], metavar="COLUMN", help="use only these inputs")
    parser.add_argument("--ignore", action="append", default=[], metavar="COLUMN", help="leave a column out")


def read_options(arguments: argparse.Namespace) -> ReadOptions:
    return ReadOptions(
        sheet=arguments.sheet,
        target=arguments.target,
        study=arguments.study,
        inputs=tuple(arguments.input),
        ignore=tuple(arguments.ignore),
    )


def assignments(words: list[str], option: str) -> dict[str, str]:
    """The values of a repeated NAME=VALUE option."""
    for word in words:
        if "=" not in word:
            raise InputError(f"{option} takes NAME=VALUE, not “{word}”.")
    return {name.strip(): value.strip() for name, _, value in (word.rpartition("=") for word in words)}
