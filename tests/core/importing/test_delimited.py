import numpy as np
import pytest

from core.common.monitor import SILENT
from core.importing.readers import delimited
from core.importing.workbook import SheetBuilder

FIELDS = ["", "", "1", "0.45", "-3", "007", "1.10", "3.592", "CEM I", "M-1", "n/a"]


@pytest.mark.parametrize("at_once", [1, 7, 10_000])
def test_ragged_rows_read_in_batches_as_they_do_cell_by_cell(at_once, monkeypatch):
    monkeypatch.setattr(delimited, "_FIELDS_AT_ONCE", at_once)
    rng = np.random.default_rng(0)
    rows = [rng.choice(FIELDS, rng.integers(0, 6)).tolist() for _ in range(200)]
    by_cell = SheetBuilder("s", [])
    for row, fields in enumerate(rows):
        for column, field in enumerate(fields):
            delimited.add_field(by_cell, row, column, field)
    found, _ = delimited.read_delimited("s", "\n".join(map(",".join, rows)), SILENT, ",")
    np.testing.assert_equal(found.model_dump(exclude={"widths"}), by_cell.finish().model_dump(exclude={"widths"}))
