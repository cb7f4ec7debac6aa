"""Spreadsheet formulas that know their own values.

A formula is written once, in Python's arithmetic. Its text goes into the cell, and its value is stored with it, for
Protected View and for viewers that do not calculate. NaN stands for a spreadsheet's error values. Every function here
is in Excel 2013 and in LibreOffice.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

_COMPARISON, _JOIN, _SUM, _PRODUCT, _POWER, _ATOM = range(6)
"""How tightly each kind of operator binds."""


def _number(value: Any) -> Any:
    """Arithmetic on text is an error."""
    if isinstance(value, str):
        return math.nan
    return np.asarray(value, dtype=float)


def _calculate(function: Callable[..., Any], *values: Any) -> Any:
    with np.errstate(all="ignore"):
        result = np.asarray(function(*map(_number, values)), dtype=float)
    return np.where(np.isfinite(result), result, np.nan)[()]


def _operator(sign: str, binding: int, function: Callable[[Any, Any], Any], swapped: bool = False) -> Any:
    def apply(own: "Formula", other: Any) -> "Formula":
        if swapped:
            left = formula(other)
            right = own
        else:
            left = own
            right = formula(other)
        text = f"{left.inside(binding)}{sign}{right.inside(binding + 1)}"
        return Formula(text, _calculate(function, left.value, right.value), binding)

    return apply


@dataclass(frozen=True, eq=False)
class Formula:
    """`value` is a number, a text or an array. A comparison's value is 1 or 0."""

    text: str
    value: Any
    binding: int = _ATOM

    __array_ufunc__ = None

    def inside(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"

    __add__ = _operator("+", _SUM, np.add)
    __radd__ = _operator("+", _SUM, np.add, True)
    __sub__ = _operator("-", _SUM, np.subtract)
    __rsub__ = _operator("-", _SUM, np.subtract, True)
    __mul__ = _operator("*", _PRODUCT, np.multiply)
    __rmul__ = _operator("*", _PRODUCT, np.multiply, True)
    __truediv__ = _operator("/", _PRODUCT, np.divide)
    __rtruediv__ = _operator("/", _PRODUCT, np.divide, True)
    __pow__ = _operator("^", _POWER, np.power)
    __lt__ = _operator("<", _COMPARISON, np.less)
    __gt__ = _operator(">", _COMPARISON, np.greater)
    __le__ = _operator("<=", _COMPARISON, np.less_equal)

    def equals(self, other: Any) -> "Formula":
        other = formula(other)
        return Formula(f"{self.inside(_JOIN)}={other.inside(_JOIN)}", 1.0 * (self.value == other.value), _COMPARISON)


def formula(value: Any) -> Formula:
    """A constant as a formula."""
    if isinstance(value, Formula):
        return value
    if isinstance(value, str):
        return Formula('"' + value.replace('"', '""') + '"', value)
    return Formula(repr(float(value)).upper().removesuffix(".0"), float(value), _ATOM if value >= 0 else _COMPARISON)


def _function(name: str, evaluate: Callable[..., Any], numeric: bool = True) -> Callable[..., Formula]:
    def call(*arguments: Any) -> Formula:
        parts = [formula(argument) for argument in arguments]
        values = [part.value for part in parts]
        value = _calculate(evaluate, *values) if numeric else evaluate(*values)
        return Formula(f"{name}({','.join(part.text for part in parts)})", value)

    return call


def _is_error(value: Any) -> bool:
    return not isinstance(value, str) and bool(np.isnan(value))


def _first(wanted: Any, values: Any, _exactly: float) -> float:
    return next((place for place, value in enumerate(np.ravel(values), 1) if value == wanted), math.nan)


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else f"{value:.15g}"


EXP = _function("EXP", np.exp)
LN = _function("LN", np.log)
SQRT = _function("SQRT", np.sqrt)
ABS = _function("ABS", np.abs)
INT = _function("INT", np.floor)
MOD = _function("MOD", np.mod)
ROUND = _function("ROUND", lambda value, places: np.round(value, int(places)))
MIN = _function("MIN", lambda *values: np.min(np.hstack(values)))
MAX = _function("MAX", lambda *values: np.max(np.hstack(values)))
SUM = _function("SUM", np.sum)
SUMPRODUCT = _function("SUMPRODUCT", lambda *arrays: np.sum(reduce(np.multiply, arrays)))
OR = _function("OR", lambda *tests: np.any(tests))
IF = _function("IF", lambda test, then, otherwise: then if test else otherwise, numeric=False)
IFERROR = _function("IFERROR", lambda value, instead: instead if _is_error(value) else value, numeric=False)
ISNUMBER = _function("ISNUMBER", lambda value: float(not (isinstance(value, str) or _is_error(value))), numeric=False)
TRIM = _function("TRIM", lambda value: " ".join(filter(None, _as_text(value).split(" "))), numeric=False)
EXACT = _function("EXACT", lambda names, name: 1.0 * (np.asarray(names) == name), numeric=False)
MID = _function("MID", lambda text, start, count: text[int(start) - 1 : int(start + count) - 1], numeric=False)
MATCH = _function("MATCH", _first, numeric=False)
INDEX = _function("INDEX", lambda cells, at: math.nan if _is_error(at) else np.ravel(cells)[int(at) - 1], numeric=False)


def joined(*parts: Any) -> Formula:
    formulas = [formula(part) for part in parts]
    value: float | str = math.nan
    if not any(_is_error(f.value) for f in formulas):
        value = "".join(_as_text(f.value) for f in formulas)
    return Formula("&".join(each.inside(_SUM) for each in formulas), value, _JOIN)


def total(parts: list[Formula]) -> Formula:
    return reduce(Formula.__add__, parts) if parts else formula(0)


def clipped(value: Formula, least: float, greatest: float) -> Formula:
    return MIN(MAX(value, least), greatest)
