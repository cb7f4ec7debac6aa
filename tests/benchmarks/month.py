"""Times a laboratory's month, on the command line and in the window, on tables of four tests.

python -m tests.benchmarks.month [--sizes 100 1000 10000 wide] [--seed N] [--only commands window]

"wide" is 1,000 rows of 100 columns. It needs a screen or Xvfb.
"""

import argparse
import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.features import ROOT, print_table, seconds
from tests.benchmarks.fresh_table import HEADERS, OTHER_TESTS, fresh_rows, write_rows

SIZES = {"100": (100, 0), "1000": (1000, 0), "10000": (10_000, 0), "wide": (1000, 100 - len(HEADERS + OTHER_TESTS))}
NEXT_MONTH_ROWS = 24
REQUIREMENTS = {"most": "2500", "age": "28"}, {"least": "35"}, {"most": "0.45"}


def write_tables(folder, size, seed):
    """The laboratory's register, and its next month."""
    rows, idle_columns = SIZES[size]
    headers, *cells = fresh_rows(rows + NEXT_MONTH_ROWS, seed, other_tests=True, idle_columns=idle_columns)
    register = write_rows(folder / f"register {size}.xlsx", [headers, *cells[:rows]])
    return register, write_rows(folder / f"month {size}.xlsx", [headers, *cells[rows:]])


def time_commands(register, month, folder):
    model = "month.chlormodel"
    asked = ["--limit", 2500, "--age", 28, "--strength", 35]
    commands = {
        "train four tests": ["train", register, "--out", model],
        "check every row": ["predict", model, register, *asked, "--out", "checked.csv"],
        "design": ["design", model, *asked, "--out", "designed.csv"],
        "batch ticket": ["ticket", register, "--mix", "M1", "--out", "ticket.pdf"],
        "client report": ["report", model, "--predict", month, *asked, "--out", "report.pdf"],
        "track": ["track", model, month],
    }
    return {feature: seconds(ROOT / "main.py", *words, folder=folder) for feature, words in commands.items()}


def time_window(register, month, folder):
    from gui.dialogs.report import ReportDialog
    from gui.dialogs.ticket import TicketDialog
    from tests.benchmarks.in_window import Stopwatch, open_window

    watch = Stopwatch()
    with open_window() as user:
        user.open(register)
        tab = user.tick(["auto"])
        with watch.time("train four tests"):
            user.click(tab.train_button)
        with watch.time("open Predict"):
            predict = user.tab("Predict")
        user.specify(predict.specification, *REQUIREMENTS)
        with watch.time("change w/b"):
            user.type(predict.one_mix.form.fields["water_binder:"], "0.4")
        with watch.time("what if"):
            user.page(predict.one_mix.pages, "What if")
        user.click(predict.sheet_button)
        user.will_pick_file(register)
        with watch.time("check every row"):
            user.click(predict.sheet.open_button)
        with watch.time("switch units"):
            user.menu("US customary (lb/yd³, psi, in)")
        with watch.time("open Design"):
            design = user.tab("Design")
        with watch.time("design"):
            user.click(design.find_button)
        user.will_pick_file(folder / "ticket.pdf")
        with watch.time("batch ticket"):
            user.click(design.ticket_button)
            user.click(user.frame.findChild(TicketDialog).pdf_button)
        user.frame.findChild(TicketDialog).close()
        user.will_pick_file(folder / "report.pdf")
        with watch.time("client report"):
            user.click(design.report_button)
            dialog = user.frame.findChild(ReportDialog)
            user.wait_until(lambda: dialog.preview.pages)
            user.click(dialog.save_button)
        user.will_pick_file(month)
        with watch.time("track"):
            user.click(user.tab("Track").add_button)
    return watch.found


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--seed", type=int, default=time.time_ns() % 100_000, help="of the table's law; new each run")
    parser.add_argument("--only", nargs="+", default=["commands", "window"])
    arguments = parser.parse_args()
    with TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["CHLORCAST_HOME"] = name
        tables = {size: write_tables(folder, size, arguments.seed) for size in arguments.sizes}
        print(f"Seed {arguments.seed}, {os.cpu_count()} cores")
        if "commands" in arguments.only:
            found = {size: time_commands(*files, folder) for size, files in tables.items()}
            print_table("Command line, s", found, "{:.1f}".format)
        if "window" in arguments.only:
            found = {size: time_window(*files, folder) for size, files in tables.items()}
            print_table("Window, s (longest stall, ms)", found, lambda pair: f"{pair[0]:.2f} ({1000 * pair[1]:.0f})")


if __name__ == "__main__":
    main()
