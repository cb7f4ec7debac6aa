"""Write the copy. The user's own file is only read."""

import io
import math
import warnings
from copy import copy
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile

import numpy as np

from core.common.errors import InputError
from core.common.files import check_destination, why_unreadable, write_whole
from core.common.formatting import count
from core.export.prediction_files import about_table
from core.export.spreadsheet import number_format
from core.export.workbook_copy.answers import CHANCE, IN_RANGE, LIMIT_NOTE, NOTE, Answers, answers_by_place
from core.export.workbook_copy.losses import losses
from core.export.workbook_copy.stored_results import with_stored_results
from core.figures.figure import Cell
from core.importing.cells import SourceSheet
from core.importing.reading import read_workbook
from core.importing.workbook import Sheet, Workbook
from core.prediction.sheets import PredictedSheet
from core.training.trained import TrainedModel

COPY_SUFFIXES = (".xlsx", ".xlsm")
_NUMBER_WIDTH = 17
_NOTE_WIDTH = 60
_HEADER_HEIGHT = 45
_EXPORT_INSTEAD = "Export the predictions as a table of their own instead."


def copy_suffix(source: Path) -> str:
    """That which the copy's name must have."""
    if source.suffix.lower() not in COPY_SUFFIXES:
        raise InputError(f"Only an xlsx or xlsm workbook can be copied: save {source.name} as one first.")
    return source.suffix.lower()


def save_copy(
    model: TrainedModel, sheet: PredictedSheet, source: Path, as_read: Workbook, path: Path, *, overwrite: bool = False
) -> str:
    """`as_read` are the cells that `sheet` was predicted from. Gives what the user must be told of the copy."""
    check_destination(path, (copy_suffix(source),), source, overwrite=overwrite)
    answers = answers_by_place(model, sheet)
    names = {place.sheet for place in answers[IN_RANGE]}
    if not names:
        raise InputError(f"None of the predicted rows is in {source.name}. {_EXPORT_INSTEAD}")
    cells = _unchanged_sheets(source, as_read, names)
    original = _read_bytes(source)
    book = _load(original, source, rich_text=True, keep_vba=copy_suffix(source) == ".xlsm")
    for table in sheet.sheets:
        if table.name in names:
            _add_columns(book[table.name], cells[table.name], table, answers)
    hidden = sum(each.sheet_state != "visible" for each in book.worksheets)
    own_sheets = list(book.worksheets)
    _add_about(book, model)
    saved = io.BytesIO()
    book.save(saved)
    values = _load(original, source, data_only=True)
    content = with_stored_results(saved.getvalue(), {each.path.lstrip("/"): values[each.title] for each in own_sheets})
    lost = losses(ZipFile(io.BytesIO(original)), ZipFile(io.BytesIO(content)))
    write_whole(path, content, overwrite=overwrite, holds_work=True)
    return _remark(source, hidden, lost)


def _remark(source: Path, hidden_sheets: int, lost: list[str]) -> str:
    words = f"It holds the whole of {source.name}"
    if hidden_sheets:
        words += f", with {count(hidden_sheets, 'hidden sheet')}"
    words += ", so it is not for clients."
    if lost:
        words += f" The copy could not carry: {', '.join(lost)}."
    return words


def _read_bytes(source: Path) -> bytes:
    try:
        content = source.read_bytes()
    except OSError as error:
        raise InputError(f"{source.name} cannot be opened: {why_unreadable(error)}.") from None
    if not is_zipfile(io.BytesIO(content)):
        raise InputError(f"{source.name} is not an xlsx workbook, despite its name: save it as one first.")
    return content


def _unchanged_sheets(source: Path, as_read: Workbook, names: set[str]) -> dict[str, Sheet]:
    """In a sheet that has been sorted or edited since, a prediction would stand beside another mix."""
    before = {sheet.name: sheet for sheet in as_read.sheets}
    now = {sheet.name: sheet for sheet in read_workbook(source).sheets}
    for name in sorted(names):
        if name not in now:
            raise InputError(f"The predicted rows are on “{name}”, which {source.name} lacks. {_EXPORT_INSTEAD}")
        if not _are_equal(before[name], now[name]):
            raise InputError(f"{source.name} has changed since it was read. Open or reload it, and save the copy then.")
    return now


def _are_equal(first: Sheet, second: Sheet) -> bool:
    parts = ("rows", "columns", "codes", "numbers")
    same = [np.array_equal(getattr(first, part), getattr(second, part), equal_nan=True) for part in parts]
    return first.texts == second.texts and all(same)


def _load(content: bytes, source: Path, **options: bool) -> Any:
    import openpyxl

    try:
        # It warns of what it drops, which `losses` names in the user's words.
        with warnings.catch_warnings(action="ignore"):
            return openpyxl.load_workbook(io.BytesIO(content), **options)
    except MemoryError:
        raise
    except Exception:
        # openpyxl has no error of its own for a valid workbook that it does not understand.
        raise InputError(
            f"{source.name} is built in a way that cannot be copied: save it again from Excel first."
        ) from None


def _add_columns(sheet: Any, cells: Sheet, table: SourceSheet, answers: Answers) -> None:
    """After everything that the sheet holds, so that no cell moves and no formula changes. Rows, if it is turned."""
    from openpyxl.styles import Alignment

    def cell_at(line: int, place: int) -> Any:
        return sheet.cell(place + 1, line + 1) if table.turned else sheet.cell(line + 1, place + 1)

    used = cells.rows if table.turned else cells.columns
    place = int(max(used[-1], cells.merges[:, 2 if table.turned else 3].max(initial=0)))
    headers = [cell_at(table.header_line, each) for each in used.tolist()]
    model_header = [cell for cell in headers if cell.value is not None][-1]
    for header, by_place in answers.items():
        own = {where.line: cell for where, cell in by_place.items() if where.sheet == table.name}
        if not own:
            continue
        place += 1
        top = cell_at(table.header_line, place)
        _put(top, _free_header(header, cells))
        for name in ("font", "fill", "border"):
            setattr(top, name, copy(getattr(model_header, name)))
        is_note = header in (NOTE, LIMIT_NOTE)
        side = "left" if is_note else "center"
        top.alignment = Alignment(side, model_header.alignment.vertical, wrap_text=not table.turned)
        for line, cell in own.items():
            _put(cell_at(line, place), cell, "0%" if header == CHANCE else "")
            cell_at(line, place).alignment = Alignment(side)
        if not table.turned:
            _set_width(sheet, top, _NOTE_WIDTH if is_note else _NUMBER_WIDTH)
    heading = sheet.row_dimensions[table.header_line + 1]
    if heading.height and not table.turned:
        heading.height = max(heading.height, _HEADER_HEIGHT)


def _set_width(sheet: Any, top: Any, width: int) -> None:
    """A run of columns that are formatted or hidden together is one record, which must not overlap the new one."""
    from openpyxl.utils import get_column_letter

    for run in list(sheet.column_dimensions.values()):
        if run.min and run.min <= top.column <= run.max:
            if run.max > top.column:
                rest = copy(run)
                rest.min = top.column + 1
                rest.index = get_column_letter(rest.min)
                sheet.column_dimensions[rest.index] = rest
            run.max = max(top.column - 1, run.min)
    column = sheet.column_dimensions[top.column_letter]
    column.width = width
    column.hidden = False


def _free_header(header: str, cells: Sheet) -> str:
    """An earlier copy has columns of predictions already."""
    free = header
    number = 1
    while free in cells.texts:
        number += 1
        free = f"{header} [{number}]"
    return free


def _put(cell: Any, value: Cell, shown_as: str = "") -> None:
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    if isinstance(value, str) and value:
        cell.value = ILLEGAL_CHARACTERS_RE.sub("", value)
        # Or openpyxl would take a text that begins with = for a formula.
        cell.data_type = "s"
    elif isinstance(value, int | float) and math.isfinite(value):
        cell.value = value
        cell.number_format = shown_as or number_format(value)


def _add_about(book: Any, model: TrainedModel) -> None:
    from openpyxl.styles import Alignment, Font

    meanings = [
        ("Predicted", f"A prediction of {model.table.target.header}. It is not a test result."),
        ("lower, upper", "The ends of the interval in which one new test result should fall."),
        (IN_RANGE, "Whether the mix is like those that were tested. If it is not, the note says why."),
    ]
    sheet = book.create_sheet("About the predictions")
    for row, line in enumerate(about_table(model, meanings).rows, 1):
        for column, value in enumerate(line, 1):
            cell = sheet.cell(row, column)
            _put(cell, value, "General")
            cell.font = Font(bold=column == 1)
            cell.alignment = Alignment(wrap_text=True, horizontal="left", vertical="top")
    sheet.column_dimensions["A"].width = 26
    sheet.column_dimensions["B"].width = 100
