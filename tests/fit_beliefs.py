"""Fits the coefficients' starting slopes to the shipped reference tables: `python -m tests.fit_beliefs`.

Each study has slopes of its own, drawn round a common mean. Expectation-maximisation finds that mean and the spread
between studies. Only differences within a study count, since laboratories differ more than mixes do.
"""

import numpy as np

from core.importing.build import open_dataset
from core.importing.programme import training_table
from core.models.inputs.textbook import effects
from core.project.examples import examples

LIFE_365 = {"water_binder": (1.8, 0.5), "fly_ash": (-0.6, 0.35), "slag": (-0.9, 0.35)}
"""Where the fit starts: the slopes that many studies vary, from Life-365 where it has them. They count as three."""
PRIOR_STUDIES = 3
USUAL_SCATTER = 0.12
MOST_ROWS = 40
"""Of one study, so that the largest does not decide alone."""


def studies():
    """For each study of three mixes or more: its terms by key, and ln(result), each less its mean."""
    for example in examples().values():
        if not example.reference:
            continue
        table = training_table(open_dataset(example.path))
        known = effects(table.composition, table.X, table.target)
        for study in np.unique(table.study):
            own = table.take(np.flatnonzero(table.study == study)[:MOST_ROWS])
            if own.mix_count >= 3:
                terms = np.column_stack([effect.term.evaluate(own.X) for effect in known])
                yield known, np.nan_to_num(terms - terms.mean(axis=0)), np.log(own.y) - np.log(own.y).mean()


def fit():
    """By key, the mean slope and its standard deviation between studies."""
    every = list(studies())
    slopes = dict(LIFE_365)
    scatter = np.full(len(every), USUAL_SCATTER**2)
    for _ in range(30):
        seen = {key: [] for key in slopes}
        for place, (known, terms, results) in enumerate(every):
            prior, sd = np.array([slopes.get(effect.key, (effect.slope, effect.prior_sd)) for effect in known]).T
            covariance = np.linalg.inv(terms.T @ terms / scatter[place] + np.diag(sd**-2))
            own = covariance @ (terms.T @ results / scatter[place] + prior / sd**2)
            misfit = np.sum((results - terms @ own) ** 2) + np.trace(terms @ covariance @ terms.T)
            scatter[place] = (misfit + 3 * USUAL_SCATTER**2) / (len(results) + 2)
            for column, effect in enumerate(known):
                if effect.key in seen and terms[:, column].std() > 1e-6:
                    seen[effect.key].append((own[column], covariance[column, column]))
        for key, (first_mean, first_sd) in LIFE_365.items():
            means, variances = np.array(seen[key]).T
            count = len(means) + PRIOR_STUDIES
            mean = (means.sum() + PRIOR_STUDIES * first_mean) / count
            variance = (np.sum((means - mean) ** 2 + variances) + PRIOR_STUDIES * first_sd**2) / count
            slopes[key] = (mean, np.sqrt(variance))
    return slopes


if __name__ == "__main__":
    for key, (mean, sd) in fit().items():
        print(f"{key} = [{mean:.2f}, {sd:.2f}]")
