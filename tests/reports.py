"""Work to report on."""

from core.analysis.what_if import typical_mix
from core.data.reading import read_workbook
from core.project.preparation import train_work
from core.project.work import Work
from core.training.choices import Choices
from core.training.plan import ValidationSettings
from tests import made_up

NAMES = ("=1+1", "<b>Béton</b>", "水泥配合比一", "<r>a</r>", "R&D")


def work_with(folder, models=("empirical",), folds=3, mixes=30, data=None):
    data = data or made_up.write_csv(folder / "mixes.csv", mixes=mixes)
    work = Work(
        workbook=read_workbook(data), choices=Choices(models=models, validation=ValidationSettings(folds=folds))
    )
    return work.replace(results=train_work(work, None))


def with_mixes(work, count, changes=None):
    """`changes` are values by header, for some of the mixes."""
    usual, names = typical_mix(work.model), [*NAMES, *(f"Mix-{number}" for number in range(len(NAMES), count))]
    values = [usual.values | (changes or {}).get(place, {}) for place in range(count)]
    return work.replace(mixes=tuple(usual.replace(name=n, values=v) for n, v in zip(names, values, strict=False)))
