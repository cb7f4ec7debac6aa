"""Writes into the current folder the files that the packages are tried on: `python installer/samples.py`."""

from zipfile import ZipFile

import openpyxl
from PySide6.QtGui import QImage

MIXES = range(12)
OPEN_DOCUMENT = "urn:oasis:names:tc:opendocument:xmlns"


def write_two_sheets() -> None:
    """Joining and stacking it needs pandas, and copying it openpyxl."""
    book = openpyxl.Workbook()
    results = book.create_sheet("Results")
    book.active.append(["Mix", "w/b"])
    results.append(["Mix", "RCPT 28 d (C)", "RCPT 56 d (C)"])
    for mix in MIXES:
        book.active.append([f"M{mix}", 0.35 + mix / 100])
        results.append([f"M{mix}", 900 + 150 * mix, 700 + 110 * mix])
    book.save("two-sheets.xlsx")


def write_open_document() -> None:
    rows = [["Mix", "w/b", "Charge passed (C)"], *([f"M{mix}", f"0.{35 + mix}", f"{900 + 150 * mix}"] for mix in MIXES)]
    table = ""
    for row in rows:
        cells = "".join(f"<table:table-cell><text:p>{text}</text:p></table:table-cell>" for text in row)
        table += f"<table:table-row>{cells}</table:table-row>"
    names = " ".join(f'xmlns:{name}="{OPEN_DOCUMENT}:{name}:1.0"' for name in ("office", "table", "text"))
    with ZipFile("mixes.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr(
            "content.xml",
            f"<office:document-content {names}><office:body><office:spreadsheet>"
            f'<table:table table:name="Mixes">{table}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )


def write_logo() -> None:
    """Qt reads a JPEG with a plugin."""
    logo = QImage(120, 40, QImage.Format.Format_RGB32)
    logo.fill("steelblue")
    logo.save("logo.jpg")


if __name__ == "__main__":
    write_two_sheets()
    write_open_document()
    write_logo()
