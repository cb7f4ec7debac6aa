"""Work to report on."""

from core.importing.reading import read_workbook
from core.prediction.what_if import typical_mix
from core.project.preparation import train_models
from core.project.state import ProjectState
from core.training.choices import Choices
from core.training.plan import ValidationSettings
from tests import made_up

NAMES = ("=1+1", "<b>Béton</b>", "水泥配合比一", "<r>a</r>", "R&D")


def work_with(folder, models=("empirical",), folds=3, mixes=30, data=None):
    data = data or made_up.write_csv(folder / "mixes.csv", mixes=mixes)
    state = ProjectState(
        workbook=read_workbook(data), choices=Choices(models=models, validation=ValidationSettings(folds=folds))
    )
    return state.replace(results=train_models(state, None))


def with_mixes(state, count, changes=None):
    """`changes` are values by header, for some of the mixes."""
    usual, names = typical_mix(state.model), [*NAMES, *(f"Mix-{number}" for number in range(len(NAMES), count))]
    values = [usual.values | (changes or {}).get(place, {}) for place in range(count)]
    return state.replace(mixes=tuple(usual.replace(name=n, values=v) for n, v in zip(names, values, strict=False)))
