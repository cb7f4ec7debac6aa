"""Which rows each fit may see. Results are looked at only to find exact copies of a hidden row."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from core.common.errors import InputError
from core.common.formatting import count
from core.common.records import Flags, Ints
from core.data.grouping import LEAST_MIXES, is_recipe, row_groups
from core.data.mixes import UNKNOWN_STUDY
from core.data.table import TrainingTable
from core.models.inputs.textbook import can_start
from core.models.splits import grouped_folds
from core.training.plan import ValidationSettings

MOST_OWN_FOLDS = 20
FROM_ONE_MIX = "Only Auto starts from fewer: one laboratory's recipes, with measured chloride results or strengths."

Case = Literal["final", "mix", "study", "own", "without_own", "paper", "paper_split"]
"""What a fit is for: the model that is kept; a new mix in a known laboratory; a new laboratory; a new mix of the user's
own laboratory, with and without its other tests; the papers' random folds; the firefly paper's 80/20 split."""

CASE_NAMES: dict[Case, str] = {
    "final": "Final model",
    "mix": "Fold",
    "study": "Studies out",
    "own": "Your mix",
    "without_own": "Reference only",
    "paper": "Paper's fold",
    "paper_split": "Paper's split",
}


@dataclass(frozen=True, eq=False)
class Fold:
    case: Case
    number: int
    train: Ints
    test: Ints
    repeat: int = 0

    @property
    def name(self) -> str:
        alone = self.case in ("final", "without_own", "paper_split")
        if alone:
            return CASE_NAMES[self.case]
        return f"{CASE_NAMES[self.case]} {self.number + 1}"

    def seed(self, seed: int) -> int:
        """A seed of its own, so that no fit depends on the order in which they run."""
        return int(np.random.SeedSequence([seed, get_args(Case).index(self.case), self.number]).generate_state(1)[0])


def is_too_few_to_test(table: TrainingTable) -> bool:
    return table.mix_count < LEAST_MIXES


def check_trainable(table: TrainingTable) -> None:
    """Auto can start from one mix, where the textbook knows the test. Anything else must be testable."""
    is_few = len(table) and is_too_few_to_test(table) and not _hides_a_series(table)
    if not is_few or table.side.any() or not can_start(table.composition, table.X, table.y, table.study, table.target):
        check_testable(table)


def _hides_a_series(table: TrainingTable) -> bool:
    """Whether the few mixes would be enough, if their columns of unknown meaning were part of the recipe."""
    is_unknown = [spec.known is None for spec in table.inputs]
    return len(np.unique(row_groups([table.mix, *table.X[:, is_unknown].T]))) >= LEAST_MIXES


def check_testable(table: TrainingTable) -> None:
    header = table.target.header
    if not len(table):
        raise InputError(f"No row of {table.source} has both a value of “{header}” and the inputs that a model needs.")
    if np.ptp(table.y) == 0 and len(table) > 1:
        raise InputError(f"“{header}” is the same in every row of {table.source}, so there is nothing to predict.")
    measured = len(np.unique(table.mix[table.side == 0]))
    if measured < LEAST_MIXES <= table.mix_count:
        raise InputError(
            f"{table.source} has measured values for only {count(measured, 'mix', 'mixes')}, and bounds for the rest. "
            f"At least {LEAST_MIXES} need a value, to test a model on."
        )
    if table.mix_count < LEAST_MIXES:
        raise InputError(
            f"{table.source} has results for only {count(table.mix_count, 'mix', 'mixes')}, and at least "
            f"{LEAST_MIXES} different mixes are needed to train and test a model. "
            f"{_how_to_part_mixes(table) or FROM_ONE_MIX}"
        )


def _how_to_part_mixes(table: TrainingTable) -> str:
    """The remedy, if rows that differ in some input were taken for one mix."""
    columns = np.flatnonzero(table.differs_within_mix().any(axis=0))
    differing = [table.inputs[column] for column in columns]
    if any(map(is_recipe, differing)):
        return "Rows that share a name are one mix: give each recipe a name of its own."
    if not differing:
        return ""
    headers = ", ".join(f"“{spec.header}”" for spec in differing[:4])
    return (
        f"Rows that differ only in {headers} are taken for one mix. If such a column is part of the recipe, give it a "
        "meaning, such as Other addition or Other admixture, on the Data tab or with --meaning COLUMN=other_addition."
    )


def make_folds(
    table: TrainingTable, settings: ValidationSettings, own_study: int = UNKNOWN_STUDY, leader: Ints | None = None
) -> list[Fold]:
    """The final fit, then every fit that tests it. Given a `leader`'s mixes, each keeps the fold it has there."""
    rows = np.arange(len(table))
    folds = [Fold("final", 0, rows, rows[:0])]
    if settings.folds and not is_too_few_to_test(table):
        folds += _mix_folds(table, settings, table.mix if leader is None else leader)
        study_folds = list(_study_folds(table, settings))
        if settings.scheme == "studies" and not study_folds:
            raise InputError(
                f"Leaving out whole studies needs a study column with two or more, which {table.source} lacks."
            )
        folds += study_folds
        if own_study != UNKNOWN_STUDY:
            folds += _own_folds(table, table.study == own_study, settings)
        folds += _paper_folds(table, settings)
    # A bound is hidden with its mix, but has no value to be scored against.
    folds = [replace(fold, test=fold.test[table.side[fold.test] == 0]) for fold in folds]
    return [fold for fold in folds if fold.case == "final" or fold.test.size]


def _hide(case: Case, number: int, hidden: Flags, repeat: int = 0) -> Fold:
    return Fold(case, number, np.flatnonzero(~hidden), np.flatnonzero(hidden), repeat)


def _mix_folds(table: TrainingTable, settings: ValidationSettings, leader: Ints) -> Iterator[Fold]:
    rng = np.random.default_rng([settings.seed, 1])

    def deal(folds: int) -> Ints:
        """A mix that the leader lacks goes by its number. If a fold then takes nearly all, they are dealt anew."""
        fold_of_mix = np.arange(max(leader.max(), table.mix.max()) + 1) % folds
        fold_of_mix[leader] = grouped_folds(leader, folds, rng)
        if np.bincount(fold_of_mix[np.unique(table.mix)]).max() > table.mix_count - 2:
            return grouped_folds(table.mix, folds, rng)
        return fold_of_mix[table.mix]

    if settings.scheme == "split":
        yield _hide("mix", 0, deal(5) == 0)
        return
    for repeat in range(settings.repeats if settings.scheme == "repeated" else 1):
        fold_of = deal(settings.folds)
        size = int(fold_of.max()) + 1
        yield from (_hide("mix", repeat * size + fold, fold_of == fold, repeat) for fold in range(size))


def _study_folds(table: TrainingTable, settings: ValidationSettings) -> Iterator[Fold]:
    """Rows of no named study always train. A row copied from a hidden study into another is hidden with it."""
    named = table.study != UNKNOWN_STUDY
    if len(np.unique(table.study[named])) < 2:
        return
    fold_of = np.full(len(table), -1)
    fold_of[named] = grouped_folds(table.study[named], settings.folds, np.random.default_rng([settings.seed, 2]))
    copies = row_groups([*table.X.T, table.y])
    for fold in range(int(fold_of.max()) + 1):
        hidden = fold_of == fold
        train = np.flatnonzero(~np.isin(copies, copies[hidden]))
        if len(np.unique(table.mix[train])) >= LEAST_MIXES - 2:
            yield Fold("study", fold, train, np.flatnonzero(hidden))


def _own_folds(table: TrainingTable, own: Flags, settings: ValidationSettings) -> Iterator[Fold]:
    fold_of = grouped_folds(table.mix[own], MOST_OWN_FOLDS, np.random.default_rng([settings.seed, 3]))
    for fold in range(int(fold_of.max()) + 1):
        hidden = np.isin(table.mix, table.mix[own][fold_of == fold])
        yield Fold("own", fold, np.flatnonzero(~hidden), np.flatnonzero(hidden & own))
    yield Fold("without_own", 0, np.flatnonzero(~np.isin(table.mix, table.mix[own])), np.flatnonzero(own))


def _paper_folds(table: TrainingTable, settings: ValidationSettings) -> Iterator[Fold]:
    if settings.paper == "none":
        return
    rng = np.random.default_rng([settings.seed, 4])
    size = min({"whale": 5, "firefly": 10}[settings.paper], len(table))
    fold_of = rng.permutation(len(table)) % size
    yield from (_hide("paper", fold, fold_of == fold) for fold in range(size))
    if settings.paper == "firefly":
        yield _hide("paper_split", 0, rng.permutation(len(table)) % 5 == 0)
