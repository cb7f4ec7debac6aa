import io
import re
from dataclasses import replace
from itertools import pairwise

import pytest
from pypdf import PdfReader

from core.common.errors import InputError
from core.common.monitor import SILENT
from core.export.report.document import Heading, Section
from core.export.report.settings import ReportSettings
from core.figures.figure import Table
from core.project.reporting import technical_report
from gui.report.headless import headless_pdf
from gui.report.pdf import paginate
from gui.report.tables import table_pieces
from gui.report.typesetting import Piece, Typesetter, Words
from tests.reports import NAMES, with_mixes, work_with

BRIEF = ReportSettings(left_out=("data", "method", "validation", "sensitivity", "mixes"))


@pytest.fixture(scope="module")
def state(application, tmp_path_factory):
    return work_with(tmp_path_factory.mktemp("report"))


def pages_of(report):
    return [page.extract_text() for page in PdfReader(io.BytesIO(headless_pdf(report))).pages]


def pages_with(state, *blocks):
    return pages_of(replace(technical_report(state.replace(report=BRIEF)), sections=[Section("Only", blocks)]))


@pytest.mark.parametrize("count", [0, 1, 500])
def test_page_one_answers_the_question(state, count):
    pages = pages_of(technical_report(with_mixes(state, count).replace(report=BRIEF)))
    first = " ".join(pages[0].split())
    for words in ("not test results", "the typical error of", "Prepared by", "seed 0", state.model.data_fingerprint):
        assert words in first
    assert {0: "No mixes were predicted", 1: "90% interval:", 500: "500 predictions"}[count] in first
    assert all(f"Page {number} of {len(pages)}" in page for number, page in enumerate(pages, 1))
    assert all("Predicted (C)" in page for page in pages if "Mix-" in page)
    assert len(re.findall(r"Mix-\d+", "".join(pages))) == max(count - len(NAMES), 0)


def test_users_text_and_tiny_numbers_print_as_they_are(state):
    from PySide6.QtGui import QFontDatabase

    has_chinese = QFontDatabase.families(QFontDatabase.WritingSystem.SimplifiedChinese)
    names = [name for name in NAMES if has_chinese or "水" not in name]
    (page,) = pages_with(state, Table("<i>Title</i>", ["<b>Name</b>", "=A1"], [[name, 8.5e-12] for name in names]))
    for words in (*names, "<i>Title</i>", "<b>Name</b>", "=A1", "8.50×10"):
        assert words in page


def test_a_wide_table_is_set_in_parts_with_nothing_lost_or_overlapping(state):
    headers = ["Mix", *(f"Specific surface of constituent {column} (m2/kg)" for column in range(24)), "很长的表头" * 6]
    rows = [[f"M{row}", *(1000 + 100 * row + column for column in range(24)), "x" * 300] for row in range(3)]
    setter = Typesetter(487)
    pieces = table_pieces(setter, Table("Wide", headers, rows), "Table 1", SILENT)
    lines = [[mark for mark in piece.marks if isinstance(mark, Words)] for piece in pieces]
    assert {str(cell) for row in rows for cell in row[:-1]} <= {mark.text for line in lines for mark in line}
    for line in lines:
        spans = sorted((mark.y, mark.x, mark.x + setter.measure(mark.text, mark.style)) for mark in line)
        assert all(left >= 0 and right <= 487.01 for _, left, right in spans)
        assert all(one[2] <= other[1] for one, other in pairwise(spans) if one[0] == other[0])


def test_a_heading_never_ends_a_page(state):
    blocks = [
        block for number in range(40) for block in (Heading(f"Head {number}"), f"Text {number} " * (3 * number + 1))
    ]
    pages = pages_with(state, *blocks)
    assert len(pages) > 2
    for page in pages:
        assert all(f"Text {number} " in page for number in re.findall(r"Head (\d+)", page))


def test_rows_are_never_split_and_the_header_is_repeated():
    header = Piece(12)
    rows = [Piece(10 + 7 * (row % 5), header=header) for row in range(60)]
    pages = paginate(rows, 200, 150)
    assert [piece for page in pages for _, piece in page if piece is not header] == rows
    assert all(page[0][1] is header for page in pages[1:])
    assert all(y + piece.height <= (200 if place else 150) for place, page in enumerate(pages) for y, piece in page)


def test_a_logo_that_is_no_picture_is_refused(state):
    with pytest.raises(InputError, match="logo"):
        headless_pdf(technical_report(state.replace(report=BRIEF.replace(logo=b"\x89PNG and then nothing"))))
