import io

import pytest
from pypdf import PdfReader

from core.export.ticket.page import TicketPage
from gui.report.ticket import ticket_pdf
from tests.tickets import METRIC, ticket_for, worked_ticket

pytestmark = pytest.mark.usefixtures("application")


def only_page(page):
    (printed,) = PdfReader(io.BytesIO(ticket_pdf(page))).pages
    return printed


@pytest.mark.parametrize(
    ("system", "expected"),
    [
        ("si", ["50 L (0.05 m³)", "39.750", "50.100", "6.803", "150.0", "Slump (mm)", "(SSD)"]),
        ("us", ["1.5 ft³ (0.0556 yd³)", "73.611", "100.200", "12.901", "85.2", "2.88", "8.00", "Slump (in)"]),
    ],
)
def test_the_page_has_the_figures_that_were_worked_by_hand(tmp_path, system, expected):
    text = only_page(TicketPage(worked_ticket(tmp_path, system), system)).extract_text()
    assert [words for words in expected if words not in text] == []


def test_many_ingredients_and_odd_names_stay_on_the_page(tmp_path):
    gravels = {f"Gravel {size} mm (kg/m3)": 50 + size for size in range(4, 40)}
    ticket = ticket_for(tmp_path, METRIC | gravels | {"Mix": "<b>R&D</b> " * 40, "Fibre (%)": 0.5}, volume=20_000)
    lines = {}

    def note(text, page_matrix, text_matrix, *_):
        lines[text.strip()] = page_matrix[5] + page_matrix[3] * text_matrix[5]

    text = only_page(TicketPage(ticket, "us", paper="Letter")).extract_text(visitor_text=note)
    assert [words for words in ("<b>R&D</b>", "Gravel 39 mm", "Fibre (%) = 0.5") if words not in text] == []
    assert min(height for words, height in lines.items() if words) > 30
