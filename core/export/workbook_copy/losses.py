"""What a workbook holds that its copy does not, found by comparing the two files."""

import re
from collections import Counter
from zipfile import ZipFile

_PARTS = {
    "pictures": r"/media/",
    "charts": r"/charts/chart(?:Ex)?\d*\.xml",
    "pivot tables": r"/pivotTables/",
    "slicers and timelines": r"/(?:slicer|timeline)\w*/",
    "buttons and other controls": r"/(?:ctrlProps|activeX)/",
    "threaded comments": r"/(?:threadedComments|persons)/",
    "embedded files": r"/embeddings/",
    "data connections and queries": r"/(?:connections\.xml|queryTables/|model/)",
    "links to other workbooks": r"/externalLinks/",
    "pictures and data types in cells": r"/richData/",
    "the spilling of array formulas": r"/metadata\.xml",
    "SmartArt": r"/diagrams/",
    "macros": r"/vbaProject",
    "digital signatures": r"^_xmlsignatures/",
    "data kept by add-ins": r"^customXml/|/webextensions/|^customUI/",
    "printer settings": r"/printerSettings/",
}
"""By the names of the package's parts."""
_ELEMENTS = {
    "shapes and text boxes": rb"<(?:\w+:)?(?:sp|cxnSp)[ >]",
    "sparklines": rb"<\w+:sparklineGroup[ >]",
    "some conditional formats": rb"<\w+:conditionalFormatting[ >]|<conditionalFormatting[ >]",
    "some drop-down lists and checks on cells": rb"<\w+:dataValidation[ >]|<dataValidation[ >]",
    "ranges that may be edited on a protected sheet": rb"<(?:\w+:)?protectedRange[ >]",
}
"""By what stands in its sheets and drawings."""
_SHEETS_AND_DRAWINGS = re.compile(r"/(?:worksheets|drawings)/[^/]+\.xml$")


def _contents(package: ZipFile) -> Counter[str]:
    found: Counter[str] = Counter()
    for name in package.namelist():
        if name.endswith((".rels", "/")):
            continue
        found.update(kind for kind, pattern in _PARTS.items() if re.search(pattern, name))
        if _SHEETS_AND_DRAWINGS.search(name):
            content = package.read(name)
            found.update({kind: len(re.findall(pattern, content)) for kind, pattern in _ELEMENTS.items()})
    return found


def losses(original: ZipFile, copy: ZipFile) -> list[str]:
    before = _contents(original)
    after = _contents(copy)
    lost = [kind for kind in (*_PARTS, *_ELEMENTS) if after[kind] < before[kind]]
    if after["charts"]:
        # openpyxl does not copy a chart, but draws it again from what it understands of it.
        lost.append("some of the formatting of charts")
    return lost
