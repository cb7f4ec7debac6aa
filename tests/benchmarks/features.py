"""Times every feature, on the command line and in the window, and prints the tables of docs/performance.md.

python -m tests.benchmarks.features [--rows 100 1000 10000] [--seed N] [--only commands window aims]
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[2]
MODELS = ("auto", "gp", "elm", "forest", "elman", "anfis", "linear", "empirical")
COMPARED = ("auto", "elm", "linear")
FIRST_PAINT = """
import os, main
from gui import start_screen
start_screen.StartScreen.paintEvent = lambda *_: os._exit(0)
main.main()
"""


def seconds(*words, folder=ROOT):
    started = time.perf_counter()
    done = subprocess.run([sys.executable, *map(str, words)], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{words} failed: {done.stderr}")
    return time.perf_counter() - started


def time_commands(data, folder, models):
    commands = {"import": ["inspect", data]}
    commands |= {
        f"train {model}": ["train", data, "--model", model, "--out", f"{model}.chlormodel"] for model in models
    }
    commands |= {
        "compare": ["compare", data, *(word for model in COMPARED for word in ("--model", model))],
        "predict": ["predict", "auto.chlormodel", data, "--out", "predicted.xlsx"],
        "design": ["design", "auto.chlormodel", "--limit", 2000, "--fix", "Age (days)=28", "--out", "designed.csv"],
        "report": ["report", "auto.chlormodel", "--kind", "technical", "--out", "report.pdf"],
    }
    return {feature: seconds(ROOT / "main.py", *words, folder=folder) for feature, words in commands.items()}


def print_table(title, by_size, show):
    print(f"\n| {title} | " + " | ".join(map(str, by_size)) + " |\n| --- |" + " ---: |" * len(by_size))
    for feature in next(iter(by_size.values())):
        print(f"| {feature} | " + " | ".join(show(found[feature]) for found in by_size.values()) + " |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[100, 1000, 10_000])
    parser.add_argument("--models", nargs="+", default=MODELS)
    parser.add_argument("--seed", type=int, default=time.time_ns() % 100_000, help="of the table's law; new each run")
    parser.add_argument("--only", nargs="+", default=["commands", "window", "aims"])
    arguments = parser.parse_args()
    from tests.benchmarks import in_window
    from tests.benchmarks.fresh_table import write_workbook

    with TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["CHLORCAST_HOME"] = name
        tables = {rows: write_workbook(folder / f"{rows}.xlsx", rows, arguments.seed) for rows in arguments.rows}
        print(f"Seed {arguments.seed}, {os.cpu_count()} cores")
        if "commands" in arguments.only:
            found = {rows: time_commands(data, folder, arguments.models) for rows, data in tables.items()}
            print_table("Command line, s", found, "{:.1f}".format)
        if "window" in arguments.only:
            found = {
                rows: in_window.time_features(data, folder, arguments.models, COMPARED) for rows, data in tables.items()
            }
            print_table("Window, s (longest stall, ms)", found, lambda pair: f"{pair[0]:.2f} ({1000 * pair[1]:.0f})")
        if "aims" in arguments.only:
            print(f"\n--version: {min(seconds('main.py', '--version') for _ in range(5)):.2f} s")
            print(f"Window visible: {min(seconds('-c', FIRST_PAINT) for _ in range(5)):.2f} s")
            stops = in_window.time_stopping(tables[max(tables)], arguments.models)
            print(f"Stop, {max(tables):,} rows:", ", ".join(f"{model} {took:.2f} s" for model, took in stops.items()))
            cores = in_window.time_second_core(write_workbook(folder / "cores.xlsx", 1000, arguments.seed))
            print(f"MWOA-ELM, 1,000 rows: {cores[1]:.1f} s on one core, {cores[2]:.1f} s on two")
            if sys.platform == "linux":
                print(
                    "Memory after 5 and 50 trainings: {:.0f} MB, {:.0f} MB".format(
                        *in_window.memory_over_trainings(tables[min(tables)])
                    )
                )


if __name__ == "__main__":
    main()
