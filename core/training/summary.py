"""What a shared model keeps in place of its rows."""

from pydantic import Field

from core.common.records import Floats, Record
from core.concrete.derived_columns import DerivedColumns
from core.training.folds import Case
from core.training.metrics import Scores


class HeldOutError(Record):
    """The scores of one test on `mixes` hidden mixes, and the share of their results inside the 90% interval."""

    case: Case
    scores: Scores
    mixes: int
    coverage: float | None


class Summary(Record):
    """Each figure is a count or is rounded, so that none is a tested value.

    Attributes
    ----------
    floor
        The least value that is ever predicted, or None if results can be negative.
    made_up_row
        Inputs in the tested range that are no tested mix.
    is_known_laboratory
        The predictions are for the laboratory that made the tests, and not for one with no tests in the data.
    error
        None if testing was skipped.
    """

    rows: int
    mixes: int
    floor: float | None
    typical_result: float = Field(ge=0, allow_inf_nan=False)
    made_up_row: Floats
    derived_columns: DerivedColumns
    is_known_laboratory: bool
    error: HeldOutError | None
