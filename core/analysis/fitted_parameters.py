"""What training found: a few lines for a model's settings, and tables of every weight."""

from typing import Any

import numpy as np

from core.common.formatting import count, number, percent
from core.common.records import Floats
from core.figures.figure import Cell, Table
from core.training.trained import TrainedModel

MOST_NAMED = 12


def found_values(model: TrainedModel) -> list[tuple[str, str]]:
    """Besides any settings that a search chose."""
    fitted: Any = model.fitted
    match fitted.kind:
        case "auto":
            members = ("main process", "plain process", "trees")
            shares = ", ".join(
                f"{name} {percent(share)}" for name, share in zip(members, fitted.shares[0], strict=True)
            )
            return [("Shares of the blend, found", shares), *_of_process(fitted.process)]
        case "gp":
            return _of_process(fitted)
        case "elm" | "elman" | "distilled":
            sizes = np.sqrt(np.mean(fitted.weights**2, axis=1))
            return [
                ("Neurons in all", f"{len(fitted.output):,}"),
                ("Size of each input's weights (RMS), found", _by_term(fitted.features, sizes)),
            ]
        case "anfis":
            widths = np.median(fitted.widths, axis=0) * fitted.features.scale
            return [
                ("Rules, found", str(len(fitted.centres))),
                ("Median width of each input's memberships, found", _by_term(fitted.features, widths)),
            ]
        case "svr":
            return [("Support vectors, found", f"{len(fitted.weights):,}")]
        case "forest" | "boosting":
            return [("Size of the trees", count(len(fitted.trees.value), "node"))]
    return [("Coefficients fitted", str(len(fitted.features.terms) + 1))]


def _of_process(process: Any) -> list[tuple[str, str]]:
    lengths = process.inputs.scale / np.maximum(process.kernel.surfaces[0].rates, 1e-12)
    return [
        ("Power of the result", f"{process.target.power:g}"),
        ("Length of each input, found", _by_term(process.inputs, lengths)),
    ]


def _by_term(features: Any, values: Floats) -> str:
    named = [f"{term.name} {number(value, 2)}" for term, value in zip(features.terms, values.tolist(), strict=True)]
    if len(named) > MOST_NAMED:
        named[MOST_NAMED:] = [f"and {len(named) - MOST_NAMED} more"]
    return "; ".join(named) or "none"


def parameter_tables(model: TrainedModel) -> list[Table]:
    """Enough to work a prediction out again, except from trees and Gaussian processes, which stay in the model file."""
    fitted: Any = model.fitted
    if fitted.kind in ("auto", "gp"):
        return [_kernel(fitted.process if fitted.kind == "auto" else fitted)]
    names = [term.name for term in fitted.features.terms]
    tables = [_scaling(model)]
    if fitted.kind in ("elm", "elman", "distilled"):
        headers = ["Neuron", *names, "Bias", "Output weight"]
        caption = "A neuron gives the sigmoid of its weighted scaled inputs plus its bias."
        values = np.column_stack([fitted.weights.T, fitted.biases, fitted.output])
        if fitted.kind == "elman":
            headers += [f"From neuron {place + 1}" for place in range(len(values))]
            caption = (
                "A neuron gives the tanh of its weighted scaled inputs, its bias and the context, three times over."
            )
            values = np.hstack([values, fitted.context])
        tables.append(_numbered("Weights", headers, values, caption))
    elif fitted.kind == "anfis":
        headers = ["Rule", *(f"{part}: {name}" for part in ("Centre", "Width", "Slope") for name in names), "Constant"]
        values = np.column_stack([fitted.centres, fitted.widths, fitted.slopes, fitted.intercepts])
        tables.append(_numbered("Rules", headers, values, "On the scaled inputs and result."))
    elif fitted.kind == "svr":
        caption = f"On the scaled inputs. The kernel is exp(−{fitted.gamma:.10g} × the squared distance)."
        values = np.column_stack([fitted.vectors, fitted.weights])
        tables.append(_numbered("Support vectors", ["Vector", *names, "Weight"], values, caption))
    if fitted.kind != "linear" and fitted.trend.study_offsets.any():
        trend = fitted.trend
        rows: list[list[Cell]] = [
            [study, offset, *slopes]
            for study, offset, slopes in zip(
                model.table.studies, trend.study_offsets.tolist(), trend.study_slopes.tolist(), strict=False
            )
        ]
        caption = "What a known laboratory adds to the scaled result."
        tables.append(Table("Laboratories", ["Study", "Offset", *names], rows, caption, exact=True))
    return tables


def _numbered(title: str, headers: list[str], values: Floats, caption: str) -> Table:
    rows: list[list[Cell]] = [[place, *line] for place, line in enumerate(values.tolist(), 1)]
    return Table(title, headers, rows, caption, exact=True)


def _scaling(model: TrainedModel) -> Table:
    fitted: Any = model.fitted
    features = fitted.features
    target = fitted.target
    is_linear = fitted.kind == "linear"
    slopes = fitted.slopes if is_linear else fitted.trend.slopes
    values = np.column_stack([features.centre, features.scale, features.fill, slopes]).tolist()
    rows: list[list[Cell]] = [[term.name, *line] for term, line in zip(features.terms, values, strict=True)]
    result = model.table.target.header
    intercept = 0.0 if is_linear else fitted.trend.intercept
    rows.append([f"ln {result}" if target.log else result, target.centre, target.scale, None, intercept])
    caption = "A scaled value is (value − centre) / scale. The last row is the result's, with the line's constant."
    return Table("Scaling", ["Term", "Centre", "Scale", "In a gap", "Straight line"], rows, caption, exact=True)


def _kernel(process: Any) -> Table:
    inputs = process.inputs
    values = np.column_stack([inputs.centre, inputs.scale, process.kernel.surfaces[0].rates]).tolist()
    rows: list[list[Cell]] = [[term.name, *line] for term, line in zip(inputs.terms, values, strict=True)]
    caption = "The main process's shared Matérn surface. A rate is 1 over a length, on the scaled input."
    return Table("Kernel", ["Term", "Centre", "Scale", "Rate"], rows, caption, exact=True)
