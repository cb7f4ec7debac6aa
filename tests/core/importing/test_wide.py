import numpy as np

from core.importing.build import build_dataset
from core.importing.reading import read_pasted


def test_a_short_wide_table_with_one_known_header_is_not_turned():
    rng = np.random.default_rng(0)
    lines = [[*(f"x{place}" for place in range(60)), "Charge passed (C)"]]
    lines += [[*rng.normal(size=60).round(2), rng.integers(900, 3000)] for _ in range(12)]
    dataset = build_dataset(read_pasted("\n".join(",".join(map(str, line)) for line in lines)))
    assert (len(dataset), len(dataset.with_role("input"))) == (12, 60)
