"""openpyxl keeps a formula but drops its stored result, which Chlorcast and Excel's Protected View both read."""

import io
import re
from collections.abc import Mapping
from datetime import date, time, timedelta
from typing import Any
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

_FORMULA_CELL = re.compile(r'<c r="([A-Z]+\d+)"([^>]*)>(<f[^>]*/>|<f[^>]*>[^<]*</f>)(?:<v ?/>|<v></v>)</c>')


def with_stored_results(content: bytes, sheets: Mapping[str, Any]) -> bytes:
    """`sheets` gives, by the name of its part in `content`, each of the original's sheets as loaded for its values."""
    file = io.BytesIO()
    with ZipFile(io.BytesIO(content)) as saved, ZipFile(file, "w", ZIP_DEFLATED) as package:
        for name in saved.namelist():
            part = saved.read(name)
            if name in sheets:
                part = _with_results(part.decode(), sheets[name]).encode()
            package.writestr(name, part)
    return file.getvalue()


def _with_results(xml: str, sheet: Any) -> str:
    from openpyxl.utils.datetime import to_excel

    def filled(found: re.Match[str]) -> str:
        cell = sheet[found[1]]
        value = cell.value
        if value is None:
            # The usual result of a formula that waits for its input is an empty text.
            value = "" if cell.data_type in ("s", "str") else None
        if value is None:
            return found[0]
        kind = "n"
        if isinstance(value, bool):
            kind = "b"
            value = int(value)
        elif isinstance(value, date | time | timedelta):
            value = to_excel(value, sheet.parent.epoch)
        elif isinstance(value, str):
            kind = "e" if cell.data_type == "e" else "str"
        style = re.sub(r' t="\w+"', "", found[2])
        return f'<c r="{found[1]}"{style} t="{kind}">{found[3]}<v>{escape(str(value))}</v></c>'

    return _FORMULA_CELL.sub(filled, xml)
