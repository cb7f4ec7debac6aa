"""How a chart is saved as a picture."""

from dataclasses import replace

from core.common.settings import Settings, setting
from core.figures.figure import Chart, Heatmap, Text

LETTER_UNITS = 12
"""A chart is laid out in units of which its letters are this many high, and then scaled to its width."""
POINTS_PER_MM = 72 / 25.4


class PictureStyle(Settings):
    width: float = setting(
        170.0, "Width", "A journal's column is about 85, and its page 170.", unit="mm", ge=70, le=400
    )
    font_size: float = setting(9.0, "Font size", "At that width.", unit="pt", ge=5, le=14)
    dpi: int = setting(
        300, "Resolution", "Of the PNG pictures. SVG and PDF are sharp at any size.", unit="dpi", ge=72, le=1200
    )
    titles: bool = setting(True, "Titles in the pictures", "Journals usually want none, since a caption goes below.")

    def points_per_unit(self, width: float) -> float:
        """For a chart that is laid out so many units wide."""
        return self.width * POINTS_PER_MM / width

    def applied_to(self, chart: Chart) -> Chart:
        return chart if self.titles else replace(chart, title="")

    def size_of(self, chart: Chart) -> tuple[int, int]:
        """In the units of the layout, with room for the legend and for every name along the upright axis.

        A chart whose words need more width than there is gets it, and so has smaller letters.
        """
        width = max(self.width * POINTS_PER_MM * LETTER_UNITS / self.font_size, _least_width(chart))
        names = {mark.name for mark in chart.marks if not isinstance(mark, Heatmap | Text) and mark.name}
        heading_letters = sum(len(name) + 6 for name in names)
        lines = sum(-(-0.58 * LETTER_UNITS * letters // width) for letters in (heading_letters, 1.1 * len(chart.title)))
        if chart.y.ticks:
            bars_each = max(len(names) if chart.y.inverted and len(names) > 3 else 1, 1)
            plot = 60.0 + max(22, 5 * bars_each) * max(len(chart.y.ticks), 2)
        elif chart.square:
            plot = min(0.92 * width, 480)
        else:
            plot = max(0.56 * width, 0.58 * LETTER_UNITS * len(chart.y.label) + 50, 220)
        return round(width), round(plot + 1.3 * LETTER_UNITS * lines + 14)


def _least_width(chart: Chart) -> float:
    letter = 0.56 * LETTER_UNITS
    names = letter * min(max(map(len, chart.y.ticks or ()), default=8), 36)
    cells = max((5.5 * letter * mark.values.shape[1] for mark in chart.marks if isinstance(mark, Heatmap)), default=0)
    return names + max(letter * len(chart.x.label), cells) + 24
