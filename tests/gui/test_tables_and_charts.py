from itertools import combinations

import numpy as np
import pyqtgraph as pg
import pytest
from PySide6.QtCore import Qt

from core.figures.figure import Axis, CellMark, Chart, Line, Points, Table, Text
from gui.charts.chart_view import ChartView
from gui.theme import theme
from gui.widgets.table_view import TableView

WIDE = Table("", ["Mix", *(f"Column {n}" for n in range(20))], [[f"M{row}", *range(20)] for row in range(3)])


@pytest.fixture
def shown(application, qtbot):
    def show(figure):
        view = TableView() if isinstance(figure, Table) else ChartView()
        qtbot.addWidget(view)
        view.resize(500, 300)
        view.show()
        (view.show_table if isinstance(figure, Table) else view.show_chart)(figure)
        application.processEvents()
        return view

    return show


def test_the_names_stay_in_view_when_a_table_is_scrolled(shown):
    view = shown(WIDE)
    view.horizontalScrollBar().setValue(5)
    assert view.verticalHeader().isVisible()
    assert view.model().headerData(1, Qt.Orientation.Vertical, Qt.ItemDataRole.DisplayRole) == "M1"


def test_the_last_column_can_be_reached_beside_the_names(shown):
    view = shown(WIDE)
    view.horizontalScrollBar().setValue(view.horizontalScrollBar().maximum())
    assert view.visualRect(view.model().index(0, 20)).right() <= view.viewport().width()


def test_the_data_tab_names_its_rows_once_their_column_is_scrolled_away(user):
    user.click(user.frame.start_screen.example_buttons["made-up-charge"])
    table = user.tab("Data").table
    table.horizontalScrollBar().setValue(3)
    header = table.model().headerData(0, Qt.Orientation.Vertical, Qt.ItemDataRole.DisplayRole)
    assert user.project.dataset.row_names[0] in header


def test_a_long_sentence_wraps_inside_the_view(shown):
    view = shown(Table("", ["Setting", "Value"], [["Long", "many words " * 30], ["Short", "one"]]))
    assert view.horizontalScrollBar().maximum() == 0
    assert view.rowHeight(0) >= view.sizeHintForRow(0) > 2 * view.rowHeight(1)


def test_a_long_table_does_not_keep_the_row_heights_of_a_wrapped_one(shown):
    view = shown(Table("", ["Note"], [["many words " * 30]]))
    view.show_table(Table("", ["Note"], [["one"]] * 1000))
    assert view.rowHeight(0) == view.rowHeight(999)


@pytest.mark.parametrize(
    ("cell", "text", "colour", "is_bold"),
    [
        ("✗ Fails", "✗ Fails", "bad", True),
        ("? Close", "? Close", "warning", True),
        ("✓ Meets", "✓ Meets", "good", False),
        (CellMark("12%", "fail"), "✗ 12%", "bad", True),
        ("?3", "?3", None, False),
    ],
)
def test_an_outcome_shows_in_more_than_colour(shown, cell, text, colour, is_bold):
    view = shown(Table("", ["Result"], [[cell]]))
    index = view.model().index(0, 0)
    assert index.data() == text
    assert index.data(Qt.ItemDataRole.ForegroundRole) == (theme().colour(colour) if colour else None)
    assert (index.data(Qt.ItemDataRole.FontRole) is not None) == is_bold


@pytest.mark.parametrize("marks", [[], [Line(np.array([]), np.array([]))], [Points(np.ones(1), np.full(1, np.nan))]])
def test_an_empty_chart_has_no_axes(shown, marks):
    view = shown(Chart("", Axis("x"), Axis("y"), marks))
    assert not view.plot.getAxis("left").isVisible()


@pytest.mark.parametrize("width", [300, 900])
def test_the_labels_of_crowded_points_do_not_overlap(shown, application, width):
    x, y = np.random.default_rng(0).normal(0.5, 0.04, (2, 12))
    labels = [Text(across, up, f"No. {n}") for n, (across, up) in enumerate(zip(x, y, strict=True))]
    view = shown(Chart("", Axis(limits=(0, 1)), Axis(limits=(0, 1)), [Points(x, y), *labels]))
    view.resize(width, 300)
    application.processEvents()
    view.grab()
    drawn = [item for item in view.plot.items if isinstance(item, pg.TextItem) and item.isVisible()]
    boxes = [item.textItem.sceneBoundingRect() for item in drawn]
    assert len(boxes) >= 3
    assert not any(one.intersects(other) for one, other in combinations(boxes, 2))
