"""Opening a workbook against `pandas.read_excel`, its growth with size, and refusals past the limits.

python tests/benchmarks/import_speed.py
"""

import csv
import json
import subprocess
import sys
import tempfile
import threading
import time
import zipfile
from pathlib import Path

import numpy as np

HEADERS = ["Mix", "Study", "Cement type", "Cement (kg/m³)", "Fly ash (kg/m³)", "Slag (kg/m³)", "Water (kg/m³)"]
HEADERS += ["Sand (kg/m³)", "Gravel (kg/m³)", "w/b", "Age (days)", *(f"X{i}" for i in range(1, 9)), "Charge passed (C)"]
MEMORY_CAP = 2 * 1024**3


def rows(count):
    rng = np.random.default_rng(0)
    masses = rng.uniform([250, 0, 0, 150, 680, 1000], [350, 60, 80, 180, 760, 1100], (count, 6)).round(1)
    ratio = (masses[:, 3] / masses[:, :3].sum(axis=1)).round(3)
    numbers = [masses, ratio, rng.choice([28, 56, 90], count), rng.uniform(1, 9, (count, 8)).round(3)]
    yield HEADERS
    for row, values in enumerate(np.column_stack([*numbers, rng.integers(500, 5000, count)]).tolist()):
        yield [f"M{row}", f"Lab {row % 40}", f"CEM {'I' * (1 + row % 3)}", *values]


def write(path, lines):
    import xlsxwriter

    if path.suffix == ".csv":
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(lines)
        return path
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for row, values in enumerate(lines):
            sheet.write_row(row, 0, values)
    return path


def with_sheet(path, template, row, times):
    """A workbook whose sheet is one row of XML many times over."""
    with zipfile.ZipFile(template) as source, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy:
        for name in source.namelist():
            if not name.endswith("sheet1.xml"):
                copy.writestr(name, source.read(name))
        with copy.open("xl/worksheets/sheet1.xml", "w") as sheet:
            sheet.write(b"<worksheet><sheetData>")
            for _ in range(times):
                sheet.write(row)
            sheet.write(b"</sheetData></worksheet>")
    return path


def measure(reader, path):
    """Runs in a process of its own. The work is on a thread, as in the window, while this one looks for stalls."""
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    from core.common.errors import InputError

    if reader == "pandas":
        import openpyxl  # noqa: F401 (so that loading it is not timed)
        from pandas import read_excel as read
    else:
        from core.importing.build import open_dataset as read
    found = {"stall": 0.0, "megabytes": 0}

    def state():
        start = time.thread_time()
        try:
            found["outcome"] = f"{len(read(path)):,} rows"
        except InputError as error:
            found["outcome"] = str(error)
        found["seconds"] = time.thread_time() - start

    sys.setswitchinterval(0.0005)
    thread = threading.Thread(target=state)
    thread.start()
    while thread.is_alive():
        before = time.process_time()
        time.sleep(0.002)
        found["stall"] = max(found["stall"], time.process_time() - before)
    if sys.platform == "linux":
        status = Path("/proc/self/status").read_text()
        found["megabytes"] = int(status.partition("VmHWM:")[2].split()[0]) // 1024
    print(json.dumps(found))


def report(reader, path, repeats=1):
    command = [sys.executable, __file__, reader, str(path)]
    runs = [json.loads(subprocess.run(command, capture_output=True, check=True).stdout) for _ in range(repeats)]
    best = min(runs, key=lambda run: run["seconds"])
    figures = f"{best['seconds']:6.2f} s {best['megabytes']:5} MB  longest stall {1000 * best['stall']:4.0f} ms"
    print(f"{reader:10}{path.name:20}{figures}  {best['outcome']}", flush=True)
    return best["seconds"]


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        small = write(folder / "10000.xlsx", rows(10_000))
        ratio = report("chlorcast", small, 3) / report("pandas", small, 3)
        print(f"Chlorcast takes {ratio:.2f} times as long as pandas.")
        for file in ("50000.xlsx", "100000.xlsx", "10000.csv", "100000.csv", "240000.csv"):
            report("chlorcast", write(folder / file, rows(int(Path(file).stem))))
        wide = [[f"X{i}" for i in range(900)], *np.random.default_rng(0).integers(1, 99, (1000, 900)).tolist()]
        report("chlorcast", write(folder / "900-columns.csv", wide))
        cell = b"<c><v>1</v></c>"
        report("chlorcast", with_sheet(folder / "too-long.xlsx", small, b"<row>" + cell * 20 + b"</row>", 300_000))
        report("chlorcast", with_sheet(folder / "too-wide.xlsx", small, b"<row>" + cell * 2000 + b"</row>", 100))
        report("chlorcast", with_sheet(folder / "too-large.xlsx", small, b" " * 10**6, 600))
        report("chlorcast", write(folder / "too-long.csv", ([f"M, {row}", *range(19)] for row in range(300_000))))


if __name__ == "__main__":
    measure(*sys.argv[1:]) if sys.argv[1:] else main()
