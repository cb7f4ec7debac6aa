"""Proposed mixes as charts. Clicking a proposed mix reports its place."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.common.formatting import number
from core.common.records import Floats
from core.design.proposal import Batch, Design, MixFigures, Proposal
from core.design.search import MET, MISSED
from core.design.tables import BURDEN_UNITS, bound_title, burden_title
from core.figures.axes import level_line, short_name, thinned
from core.figures.converting import converted_chart, titled
from core.figures.display_units import shown, to_display, unit_words
from core.figures.figure import Axis, Bars, Chart, Line, Mark, Points, Text
from core.figures.live import CurveLog


def _burden(proposal: Proposal, mixes: MixFigures) -> Floats:
    return mixes.burden(proposal.request.aims.objective)


@dataclass(frozen=True)
class _Tips(Sequence[str]):
    """Each is worded only when its point is hovered over, since there may be thousands."""

    proposal: Proposal
    mixes: MixFigures
    verb: str
    rows: Sequence[int] | Floats

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, place: Any) -> Any:
        mixes = self.mixes
        row = self.rows[place]
        co2 = BURDEN_UNITS["co2"]
        return (
            f"{mixes.names[row]}\n{self.verb} {shown(mixes.result[row], self.proposal.target.unit)}\n"
            f"{number(to_display(mixes.co2[row], co2))} {unit_words(co2).replace('/', ' CO₂e/')}, "
            f"cost {shown(mixes.cost[row], BURDEN_UNITS['cost'])}"
        )


def _window(values: Floats, around: Floats, reach: float) -> tuple[float, float]:
    """All of `values`, and as much of `around` as lies within `reach` times their span or their size."""
    low = float(np.nanmin(values))
    high = float(np.nanmax(values))
    room = reach * max(high - low, 0.4 * abs(high))
    near = np.r_[low, high, around[(around > low - room) & (around < high + room)]]
    margin = 0.07 * (np.ptp(near) or abs(high) or 1)
    return max(near.min() - margin, min(near.min(), 0)), near.max() + margin


def _chart(
    proposal: Design | Batch, marks: list[Mark], x: Floats, y: Floats, chosen: int | None, reach: float
) -> Chart:
    """The proposed mixes at (`x`, `y`) over the tested ones, with `marks` between."""
    mixes = proposal.mixes
    tested = proposal.tested
    rows = thinned(len(proposal.tested.names))
    tips = _Tips(proposal, tested, "Measured", rows)
    burden = _burden(proposal, tested)
    measured = Points(burden[rows], tested.result[rows], "Measured", "muted", tips, None, True, 5)
    across = _window(np.r_[x, *(m.x for m in marks if isinstance(m, Points))], burden, reach)
    ends = [np.r_[m.start, m.end] if isinstance(m, Bars) else m.y for m in marks if isinstance(m, Points | Bars)]
    limit = [proposal.limit] if proposal.limit else []
    up = _window(np.r_[y, limit, *ends], tested.result, reach)
    marks = [measured, *marks] if len(rows) else marks
    marks += [level_line(value, *across, "Limit", "bad") for value in limit]
    if isinstance(proposal, Batch):
        name = "Next tests, predicted"
    else:
        name = f"Mixes, {bound_title(proposal).lower()}"
    marks.append(Points(x, y, name, 0, _Tips(proposal, mixes, "Predicted", range(len(x))), np.arange(len(x)), size=11))
    if chosen is not None:
        marks.insert(-1, Points(x[[chosen]], y[[chosen]], colour="ink", hollow=True, size=19))
    marks += [
        Text(across_at, up_at, name.split()[-1]) for across_at, up_at, name in zip(x, y, mixes.names, strict=True)
    ]
    objective = proposal.request.aims.objective
    axes = (
        Axis(burden_title(objective), limits=across),
        Axis(titled(short_name(proposal.target), proposal.target.unit), limits=up),
    )
    return converted_chart(Chart("", *axes, marks), BURDEN_UNITS[objective], proposal.target.unit)


def trade_off_chart(proposal: Design | Batch, chosen: int | None = None) -> Chart:
    x = _burden(proposal, proposal.mixes)
    if isinstance(proposal, Batch):
        bars = Bars(x, proposal.upper, proposal.lower, 0.012 * float(x.max()), name="90% interval", faint=True)
        return _chart(proposal, [bars], x, proposal.mixes.result, chosen, 3)
    burdens, bounds = proposal.front.T
    marks: list[Mark] = [Line(burdens, bounds, "Trade-off", width=1)] if len(bounds) > 1 else []
    if (best := proposal.best_tested) is not None:
        place = _burden(proposal, proposal.tested)[[best]], proposal.tested.result[[best]]
        marks.append(Points(*place, "Best tested", 1, _Tips(proposal, proposal.tested, "Measured", [best]), size=11))
    return _chart(proposal, marks, x, proposal.bound, chosen, 0.7)


def search_chart(curve: Floats, objective: str, met: bool) -> Chart:
    """`curve` has a generation and its score in each row. Until a mix meets it all, it shows how near one came."""
    least = burden_title(objective) if objective == "co2" else burden_title(objective).lower()
    if met:
        score = f"Least {least} that meets it all"
    else:
        score = "Shortfall (%)"
    chart = Chart("", Axis("Generation"), Axis(score), [Line(*curve.T), Points(*curve[-1:].T)])
    return converted_chart(chart, y=BURDEN_UNITS[objective] if met else None)


def live_chart(log: CurveLog, objective: str) -> Chart:
    return search_chart(np.array(log.curves.get(MET) or log.curves[MISSED]), objective, MET in log.curves)
