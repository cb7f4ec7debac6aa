"""A mix to be batched, as it was written down."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core.common.errors import InputError
from core.common.formatting import one_line
from core.common.records import Floats
from core.concrete.columns import ColumnSpec
from core.concrete.composition import Composition
from core.concrete.units import AMOUNT_KINDS, kind_of
from core.importing.dataset import Column, Dataset
from core.prediction.sheets import TypedMix


@dataclass(frozen=True, eq=False)
class TicketMix:
    """
    Attributes
    ----------
    values
        One for each of `columns`: a number in the column's unit, a name, or None if it is not given.
    X
        The table that the mix belongs to. Its rows settle what the headers leave open.
    unlisted
        The headers of ingredients that the laboratory's sheet has, but of which no amount can be counted.
    borrowed
        The headers of those whose amount was taken from the sheet, where it is the same in every mix.
    """

    name: str
    columns: tuple[ColumnSpec, ...]
    values: tuple[float | str | None, ...]
    X: Floats
    unlisted: tuple[str, ...] = ()
    borrowed: tuple[str, ...] = ()

    @classmethod
    def typed(cls, mix: TypedMix, columns: Sequence[ColumnSpec], X: Floats) -> Self:
        values = tuple(mix.values.get(spec.header) for spec in columns)
        for spec, value in zip(columns, values, strict=True):
            if isinstance(value, str) and not spec.is_category:
                raise InputError(f"{one_line(spec.header)} must be a number, not “{value}”.")
        return cls(mix.name, tuple(columns), values, X)

    @classmethod
    def of_row(cls, dataset: Dataset, row: int) -> Self:
        """From the sheet's own columns, so with the ingredients that no model reads."""
        columns = recipe_columns(dataset)
        values = tuple(column.spec.shown(float(column.values[row])) for column in columns)
        X = np.column_stack([column.values for column in columns])
        others = [column for column in _ingredients(dataset) if column not in columns]
        unlisted = tuple(column.spec.header for column in others if column.values[row] > 0)
        return cls(dataset.row_names[row], tuple(column.spec for column in columns), values, X, unlisted)

    def beside(self, dataset: Dataset) -> Self:
        """With the ingredients of the laboratory's sheet that the model does not read."""
        headers = {spec.header for spec in self.columns}
        is_own = {column.spec.header for column in dataset.columns}
        # A pooled model has the sheet's ingredients under the reference data's headers.
        renamed = {spec.meaning for spec in self.columns if spec.header not in is_own}
        listed = Composition(self.columns, self.X).ingredients
        renamed |= {each.meaning for each in listed if each.key not in headers}
        unknown = [column.spec for column in dataset.with_role("input") if column.spec.known is None]
        doses = [spec.header for spec in unknown if spec.unit and kind_of(spec.unit) in AMOUNT_KINDS]
        mix = replace(self, unlisted=tuple(header for header in doses if header not in headers))
        for column in _ingredients(dataset):
            spec = column.spec
            amounts = np.unique(column.values[~np.isnan(column.values)])
            if spec.header in headers or spec.meaning in renamed or not amounts.any():
                continue
            if len(amounts) > 1 or any(each.meaning == spec.meaning for each in listed):
                mix = replace(mix, unlisted=(*mix.unlisted, spec.header))
                continue
            mix = replace(
                mix,
                columns=(*mix.columns, spec),
                values=(*mix.values, float(amounts[0])),
                X=np.column_stack([mix.X, np.full(len(mix.X), amounts[0])]),
                borrowed=(*mix.borrowed, spec.header),
            )
        return mix


def recipe_columns(dataset: Dataset) -> list[Column]:
    """The inputs that describe a mix, and the other ingredients unless they may be an input over again."""
    inputs = [column for column in dataset.with_role("input") if column.spec.group not in ("condition", "result")]
    read = {column.spec.meaning for column in inputs}
    others = [column for column in _ingredients(dataset) if column.spec.meaning not in read]
    return [column for column in dataset.columns if column in inputs or column in others]


def _ingredients(dataset: Dataset) -> list[Column]:
    columns = [column for column in dataset.columns if column.role in ("input", "ignored")]
    return [each for each in columns if each.spec.known and each.spec.known.is_ingredient and not each.spec.is_category]
