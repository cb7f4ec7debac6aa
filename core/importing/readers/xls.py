"""Excel 97-2003 workbooks (xls)."""

import io

import xlrd

from core.common.errors import InputError
from core.common.monitor import Monitor
from core.importing.readers.number_formats import NumberFormat, add_formatted, read_format
from core.importing.readers.shared import DAYS_TO_1904, PROTECTED
from core.importing.workbook import DATE, Sheet, SheetBuilder


def read_xls(data: bytes, monitor: Monitor) -> list[Sheet]:
    # An xlsx with a password is wrapped in the same container as an xls.
    if "EncryptedPackage".encode("utf-16-le") in data:
        raise InputError(PROTECTED)
    try:
        book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    except Exception as error:  # On a damaged file xlrd raises whatever its parser runs into.
        if "encrypted" in str(error):
            raise InputError(PROTECTED) from None
        raise ValueError(error) from error
    formats = {key: read_format(entry.format_str or "") for key, entry in book.format_map.items()}
    styles = [formats.get(style.format_key, NumberFormat()) for style in book.xf_list]
    sheets: list[Sheet] = []
    for source in book.sheets():
        sheet = SheetBuilder(source.name, sheets)
        for row in range(source.nrows):
            monitor.progress((len(sheets) + row / source.nrows) / book.nsheets)
            for column, cell in enumerate(source.row(row)):
                if cell.ctype == xlrd.XL_CELL_NUMBER:
                    add_formatted(sheet, row, column, cell.value, styles[cell.xf_index])
                elif cell.ctype == xlrd.XL_CELL_DATE:
                    sheet.add_number(row, column, cell.value + DAYS_TO_1904 * book.datemode, DATE)
                elif cell.ctype == xlrd.XL_CELL_ERROR:
                    sheet.add_text(row, column, xlrd.error_text_from_code.get(cell.value, "#VALUE!"))
                elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
                    sheet.add_text(row, column, "TRUE" if cell.value else "FALSE")
                else:
                    sheet.add_text(row, column, cell.value)
        sheet.merges += [(top, left, bottom - 1, right - 1) for top, bottom, left, right in source.merged_cells]
        sheet.hidden_rows.extend(row for row, info in source.rowinfo_map.items() if info.hidden)
        sheet.hidden_columns.extend(column for column, info in source.colinfo_map.items() if info.hidden)
        sheets.append(sheet.finish(hidden=source.visibility != 0))
    return sheets
