"""Blank workbooks with the columns that the two published models were trained on."""

import io
from typing import NamedTuple

from core.common.errors import InputError


class Template(NamedTuple):
    """`columns` gives each header, with a note on what to enter under it."""

    title: str
    file_name: str
    columns: dict[str, str]


_LABELS = {
    "Mix": "Any name. Repeat the mix on a new row for each test.",
    "Study": "The laboratory or publication. Leave it blank if all the results are your own.",
}
TEMPLATES = {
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
    """An xlsx file: a sheet of headers to fill in, and a sheet that explains them."""
    import xlsxwriter

    if name not in TEMPLATES:
        raise InputError(f"There is no template called {name}; there are {' and '.join(TEMPLATES)}.")
    columns = TEMPLATES[name].columns
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        heading = book.add_format({"bold": True, "bottom": 1, "bg_color": "#E8EEF4"})
        mixes = book.add_worksheet("Mixes")
        notes = book.add_worksheet("How to fill it in")
        mixes.write_row(0, 0, list(columns), heading)
        mixes.freeze_panes(1, 1)
        for index, (header, note) in enumerate(columns.items()):
            # Text format keeps Excel from turning a mix name such as 1-3 into a date.
            style = None
            if header in _LABELS:
                style = book.add_format({"num_format": "@"})
            mixes.set_column(index, index, max(len(header) + 2, 12), style)
            notes.write_row(index, 0, [header, note])
        notes.set_column(0, 0, 36, book.add_format({"bold": True}))
        notes.set_column(1, 1, 80)
    return file.getvalue()
