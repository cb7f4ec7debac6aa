"""The option of every command that writes a spreadsheet."""

import argparse


def add_overwrite_argument(parser: argparse.ArgumentParser) -> None:
    words = "replace a spreadsheet even if Chlorcast did not write it, or it has been changed since"
    parser.add_argument("--overwrite", action="store_true", help=words)
