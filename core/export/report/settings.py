"""What the user chooses for a report."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import PlainSerializer, PlainValidator

from core.common.settings import Settings, setting

REPORT_KINDS = {".pdf": "PDF, to print and sign", ".xlsx": "Excel workbook"}
Audience = Literal["client", "technical"]
AUDIENCES: dict[Audience, str] = {"client": "Client report", "technical": "Technical report (internal)"}
"""This choice is never saved, so every report starts as one that may leave the laboratory."""
MOST_LOGO_BYTES = 20 << 20

Picture = Annotated[
    bytes, PlainValidator(bytes), PlainSerializer(lambda data: np.frombuffer(data, np.uint8), return_type=Any)
]
"""A PNG or JPEG file, which a project file keeps as an array."""


class ReportSettings(Settings):
    """`left_out` holds the keys of the sections that are not wanted."""

    laboratory: str = setting("", "Laboratory", "Heads the first page.", max_length=120)
    client: str = setting("", "Client", "Whom the report is for.", max_length=120)
    project: str = setting("", "Project", "The job that the mix is for.", max_length=200)
    number: str = setting("", "Report number", "Your own reference. It stands on every page.", max_length=40)
    revision: str = setting("", "Revision", "Such as 0, or B.", max_length=20)
    curing: str = setting("", "Curing", "The predictions hold for the curing of your tested mixes.", max_length=120)
    remarks: str = setting("", "Remarks", "They are printed after the mix.", max_length=1000)
    author: str = setting("", "Author", "Who prepared the report, and will sign it.", max_length=80)
    paper: Literal["A4", "Letter"] = setting(
        "A4", "Paper", "The size of the pages.", choices={"A4": "A4", "Letter": "Letter"}
    )
    logo: Picture = b""
    left_out: tuple[str, ...] = ()

    @property
    def reference(self) -> str:
        """Such as "R-104, revision B"."""
        return ", ".join(filter(None, (self.number, self.revision and f"revision {self.revision}")))
