"""`--export FOLDER` and the look of its pictures, for `compare` and `study`."""

import argparse
import sys
from pathlib import Path

from core.cli.out_arguments import add_overwrite_argument
from core.cli.output import progress_bar
from core.common.errors import InputError
from core.common.formatting import count
from core.export.study.contents import StudyContents
from core.export.study.folder import check_folder, write_folder
from core.figures.style import PictureStyle


def add_export_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--export", type=Path, metavar="FOLDER", help="save every figure, the numbers and a methods text"
    )
    parser.add_argument("--width", metavar="MM", help="of the exported figures; 170 by default")
    parser.add_argument("--font-size", metavar="PT", help="9 by default")
    parser.add_argument("--dpi", metavar="N", help="of the PNG files; 300 by default")
    parser.add_argument("--no-titles", action="store_true", help="leave the titles out of the figures")
    add_overwrite_argument(parser)


def export_style(arguments: argparse.Namespace) -> PictureStyle:
    """Call this first: it refuses a wrong option or folder before any work is done."""
    given = {name: getattr(arguments, name) for name in ("width", "font_size", "dpi")}
    given = {name: value for name, value in given.items() if value is not None}
    if arguments.export:
        check_folder(arguments.export, arguments.overwrite)
        arguments.painter.require()
    elif given or arguments.no_titles:
        raise InputError("--width, --font-size, --dpi and --no-titles need --export FOLDER.")
    return PictureStyle.parse(given | {"titles": not arguments.no_titles})


def export(arguments: argparse.Namespace, contents: StudyContents, style: PictureStyle) -> None:
    with progress_bar("Drawing") as monitor:
        pictures = arguments.painter.pictures(contents.charts, style, monitor)
    write_folder(arguments.export, contents.files | pictures, arguments.overwrite)
    print(f"Saved {count(len(contents.charts), 'figure')}, with their numbers, in {arguments.export}.", file=sys.stderr)
