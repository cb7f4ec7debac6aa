"""A ditto mark typed as a bare " in a text file. Left alone, it opens a quotation that runs over the rows below."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from statistics import mode

_QUOTED = '(?:[^"]|"")*+'
_GLANCE = 200


def _lone_quote(separator: str) -> re.Pattern[str]:
    inside_cell = rf"[^{re.escape(separator)}\r\n]"
    return re.compile(rf'(?<!{inside_cell}) *" *(?!{inside_cell})')


def has_lone_quote(text: str, separator: str) -> bool:
    return '"' in text and bool(_lone_quote(separator).search(text))


def with_lone_quotes_escaped(lines: Sequence[str], separator: str) -> Iterator[str]:
    """The lines, with each such mark quoted as a cell of its own.

    A quotation may also start with the separator or a line break. Then the line would have too many cells, or the
    next quotation mark would end a cell's text, and one of the two lines would be no whole row.
    """
    mark = re.escape(separator)
    lone = _lone_quote(separator)
    leaves_open = re.compile(rf'(?:(?: *"{_QUOTED}"|(?! *")[^{mark}]*+){mark})*+ *"{_QUOTED}')
    closes = re.compile(rf'{_QUOTED}"[{mark}\n]')

    def width(line: str) -> int:
        return len(next(csv.reader([lone.sub("x", line)[: csv.field_size_limit()]], delimiter=separator)))

    usual_width = mode(map(width, islice(filter(str.strip, lines), _GLANCE)))
    quoting = [index for index, line in enumerate(lines) if '"' in line.replace('""', "")]
    next_quoting = dict(pairwise(quoting))

    def is_closed_later(index: int) -> bool:
        later = lines[next_quoting.get(index, index)]
        are_whole_rows = width(lines[index]) == width(later) == usual_width
        return index in next_quoting and not are_whole_rows and bool(closes.match(lone.sub("x", later)))

    is_in_quotation = False
    for index, line in enumerate(lines):
        escaped = lone.sub('""""', line)
        may_be_row = not is_in_quotation and not leaves_open.fullmatch(escaped) and width(line) <= usual_width
        if may_be_row and not is_closed_later(index):
            yield escaped
        else:
            yield line
            is_in_quotation = bool(leaves_open.fullmatch(f'"{line}' if is_in_quotation else line))
