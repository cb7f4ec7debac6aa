"""One set of mixes and results reads the same, however it is written down."""

import pytest

from core.importing.programme import programme_of
from tests.core.importing.programmes import LAYOUTS, made_up, read_sheets, results_read


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("seed", range(6))
def test_every_layout_gives_the_same_mixes_and_results(tmp_path, seed, layout):
    tested = made_up(seed)
    dataset = read_sheets(tmp_path, layout(tested))
    assert results_read(dataset) == sorted(tested.results)
    programme = programme_of(dataset)
    mixes = programme.mixes
    read = zip(mixes.names, mixes.cast.tolist(), mixes.X.tolist(), strict=True)
    assert sorted([name, cast, *recipe] for name, cast, recipe in read) == sorted(tested.mixes)
    assert [results.test.meaning for results in programme.results] == ["charge_passed", "surface_resistivity"]
