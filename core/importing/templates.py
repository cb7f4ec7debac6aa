"""Blank workbooks: for an ordinary chloride programme, and with the columns of the two published models."""

import io
from typing import NamedTuple

from core.common.errors import InputError


class Template(NamedTuple):
    """`columns` gives each header, with a note on what to enter under it. `results` are those of a second sheet."""

    title: str
    file_name: str
    columns: dict[str, str]
    results: dict[str, str] = {}


_LABELS = {
    "Mix": "Any name. Repeat the mix on a new row for each test.",
    "Study": "The laboratory or publication. Leave it blank if all the results are your own.",
}
_DATE = "Date cast"
_RECIPE = {
    "Mix": "Any name, once on this sheet. Use the same name on the Results sheet.",
    _DATE: "The day on which the specimens were cast.",
    "Cement (kg/m³)": "Needed on every row.",
    "Fly ash (kg/m³)": "A blank means none.",
    "Slag (kg/m³)": "A blank means none.",
    "Silica fume (kg/m³)": "A blank means none.",
    "Water (kg/m³)": "The free water. Needed on every row.",
    "Sand (kg/m³)": "All the fine aggregate.",
    "Coarse aggregate (kg/m³)": "All sizes together.",
    "Superplasticiser (kg/m³)": "A blank means none.",
}


def _specimens(test: str, unit: str, ages: tuple[int, ...], letters: str) -> dict[str, str]:
    note = "One specimen. Leave it blank until it is tested; for another age or specimen, add a column headed alike."
    return {f"{test} {age} d {letter} ({unit})": note for age in ages for letter in letters}


def _programme(chloride_test: dict[str, str]) -> dict[str, str]:
    return {
        "Mix": "As on the Mixes sheet, in any order.",
        **chloride_test,
        "Surface resistivity 7 d (kΩ·cm)": "Optional. The mean of the readings.",
        "Surface resistivity 28 d (kΩ·cm)": "Optional. The mean of the readings.",
        "Compressive strength 28 d (MPa)": "Optional. With it, Design can hold a least strength.",
    }


TEMPLATES = {
    "charge": Template(
        "Test programme: charge passed",
        "charge-passed-template.xlsx",
        _RECIPE,
        _programme(_specimens("Charge passed", "C", (28, 56), "AB")),
    ),
    "migration": Template(
        "Test programme: migration coefficient",
        "migration-template.xlsx",
        _RECIPE,
        _programme(_specimens("Migration coefficient", "×10⁻¹² m²/s", (28, 90), "ABC")),
    ),
    "rubber": Template(
        "Rubber concrete: chloride coefficient",
        "rubber-concrete-template.xlsx",
        _LABELS
        | {
            "Test method": "Such as RCM or NEL, spelt the same on every row.",
            "Cement (kg/m³)": "Needed on every row.",
            "Water reducer (kg/m³)": "A blank means none.",
            "Water (kg/m³)": "Needed on every row.",
            "w/c": "Water over cement, by mass.",
            "Fine aggregate (kg/m³)": "Without the rubber.",
            "Coarse aggregate (kg/m³)": "Enter 0 for a mortar.",
            "Rubber size (mm)": "One number, the largest size. Enter 0 for a mix with no rubber.",
            "Rubber (kg/m³)": "A blank means none.",
            "Chloride coefficient (×10⁻¹² m²/s)": "The result. Leave it blank for a mix that you want predicted.",
        },
    ),
    "recycled": Template(
        "Recycled-aggregate concrete: charge passed",
        "recycled-concrete-template.xlsx",
        _LABELS
        | {
            "w/c": "Water over cement, by mass.",
            "Water (kg/m³)": "Needed on every row.",
            "Cement (kg/m³)": "Needed on every row.",
            "Sand (kg/m³)": "All the fine aggregate.",
            "Recycled aggregate (kg/m³)": "A blank means none.",
            "Pozzolan (kg/m³)": "Fly ash, silica fume and the like, together. A blank means none.",
            "Age (days)": "At the test. Needed on every row.",
            "Particle density (kg/m³)": "Of the coarse aggregate.",
            "Water absorption (%)": "Of the coarse aggregate.",
            "Charge passed (C)": "The result. Leave it blank for a mix that you want predicted.",
        },
    ),
}


def template_bytes(name: str) -> bytes:
    """An xlsx file: one or two sheets of headers to fill in, and a sheet that explains them."""
    import xlsxwriter

    if name not in TEMPLATES:
        raise InputError(f"There is no template called {name}; there are {', '.join(TEMPLATES)}.")
    template = TEMPLATES[name]
    sheets = {"Mixes": template.columns}
    if template.results:
        sheets["Results"] = template.results
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        heading = book.add_format({"bold": True, "bottom": 1, "bg_color": "#E8EEF4", "text_wrap": True})
        # Text format keeps Excel from turning a mix name such as 1-3 into a date.
        styles = dict.fromkeys(_LABELS, book.add_format({"num_format": "@"}))
        styles[_DATE] = book.add_format({"num_format": "yyyy-mm-dd"})
        for title, columns in sheets.items():
            sheet = book.add_worksheet(title)
            sheet.write_row(0, 0, list(columns), heading)
            sheet.set_row(0, 32)
            sheet.freeze_panes(1, 1)
            for index, header in enumerate(columns):
                sheet.set_column(index, index, max(len(header) // 2 + 6, 12), styles.get(header))
        notes = book.add_worksheet("How to fill it in")
        for index, line in enumerate(line for columns in sheets.values() for line in columns.items()):
            notes.write_row(index, 0, line)
        notes.set_column(0, 0, 44, book.add_format({"bold": True}))
        notes.set_column(1, 1, 100)
    return file.getvalue()
