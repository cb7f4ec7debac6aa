"""A laboratory's files with secrets planted in them, and the whole text of what is exported."""

import csv
import html
import io
import zipfile

from pypdf import PdfReader

from tests import made_up

TESTED_RESULT = "2222.5"
SECRETS = ("Rival", "SecretLedger", "SecretStudy", "SecretNote", "9871", TESTED_RESULT)
"""Other mixes' names, the file's, a study's, a note, a price, and the result of the first tested mix."""
INPUTS = [spec.header for spec in made_up.SPECS]


def write_rows(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def write_ledger(folder):
    """24 mixes at two ages, with a cell that import must repair, and two mixes that have no result yet."""
    table = made_up.table(mixes=24, ages=(28, 56))
    rows = [["Mix", "Study", *INPUTS, "Charge passed (C)", "Notes"]]
    for row, x in enumerate(table.X.tolist()):
        rows.append([f"Rival-{row // 2}", "SecretStudy", *x, table.y[row], "SecretNote"])
    rows[1][-2] = TESTED_RESULT
    rows[5][2] = f"{rows[5][2]} kg"
    rows.append(["Harbour", "SecretStudy", *table.X[8].tolist()[:-1], 40, "", "SecretNote"])
    rows.append(["Rival-new", "SecretStudy", *table.X[10].tolist()[:-1], 40, "", "SecretNote"])
    return write_rows(folder / "SecretLedger.csv", rows)


def write_orders(folder):
    """The client's mix, which has the recipe of the first tested one, and somebody else's."""
    table = made_up.table(mixes=24, ages=(28, 56))
    rows = [
        ["Mix", *INPUTS, "Price", "Notes"],
        ["Quay", *table.X[0].tolist(), 9871, "SecretNote"],
        ["Rival-order", *table.X[6].tolist(), 9871, "SecretNote"],
    ]
    return write_rows(folder / "SecretLedger orders.csv", rows)


def whole_text(content):
    """Of a PDF with its properties, of every part of a workbook, or of a csv file."""
    if content.startswith(b"%PDF"):
        pdf = PdfReader(io.BytesIO(content))
        texts = [page.extract_text() for page in pdf.pages] + list(map(str, pdf.metadata.values()))
    elif content.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        texts = [html.unescape(archive.read(name).decode(errors="ignore")) for name in archive.namelist()]
    else:
        texts = [content.decode("utf-8-sig")]
    return " ".join(" ".join(texts).split())


def secrets_in(content):
    text = whole_text(content)
    return [secret for secret in SECRETS if secret in text]
