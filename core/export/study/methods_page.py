"""The methods text of a run, in Markdown."""

import re
from collections.abc import Sequence

import numpy as np

from core import __version__
from core.analysis.comparison import RESAMPLES, Comparison
from core.analysis.score_tables import settings_table
from core.analysis.verdict import mixes, verdict
from core.common.formatting import count
from core.export.marks import out_of_date_line
from core.export.methods import model_sentences, validation_sentences, with_references
from core.training.trained import TrainedModel

_SENSITIVITY = (
    "Permutation importance, partial dependence and Shapley values [@shapley] vary a mix's binder content, w/b and "
    "shares at constant yield, where the table gives them: cement is the rest of the binder, and aggregate fills the "
    "volume. Shapley values are estimated from sampled orders of the inputs, against the tested mixes."
)


def methods_page(models: Sequence[TrainedModel], comparison: Comparison | None) -> str:
    first = models[0]
    sections = {"Data": _data(first), "Validation": validation_sentences(first)}
    for model in models:
        settings = "; ".join(f"{label}: {value}" for label, value in settings_table(model, False, brief=True).rows)
        sections[model.name] = f"{model_sentences(model)}\n\n{settings}."
    if comparison:
        sections["Comparison"] = f"{_tests(comparison)}\n\n{' '.join(verdict(comparison))}"
    sections["Sensitivity"] = _SENSITIVITY
    texts, references = with_references(list(sections.values()))
    parts = ["# Methods", out_of_date_line(first.out_of_date)]
    for title, text in zip(sections, texts, strict=True):
        parts += [f"## {title}", as_markdown(text)]
    return "\n\n".join(filter(None, [*parts, "## References", *map(as_markdown, references)])) + "\n"


def as_markdown(text: str) -> str:
    """The user's own headers stay text: no emphasis, code, tag or link."""
    return re.sub(r"[\\`*_<>#|]|(?<=\])\(", r"\\\g<0>", text)


def _data(model: TrainedModel) -> str:
    table = model.table
    sentences = [f"“{table.target.header}” was learned from {count(len(table), 'row')} of {mixes(table.mix_count)}."]
    if (studies := len(np.unique(table.study[table.study >= 0]))) > 1:
        sentences.append(f"They come from {studies:,} studies.")
    if bounds := int(np.count_nonzero(table.side)):
        sentences.append(f"{count(bounds, 'result')} known only as a bound trained the models, but none was scored.")
    if model.origin.reference:
        sentences.append(f"They include {model.origin.reference}. {model.origin.credit}".strip())
    sentences.append(
        "Rows that share a name within a study, or a recipe, count as one mix. "
        f"The analysis was made with Chlorcast {__version__} (data fingerprint {model.data_fingerprint})."
    )
    return " ".join(sentences)


def _tests(comparison: Comparison) -> str:
    return (
        f"All models shared their folds. Absolute held-out errors were paired by {comparison.unit} and compared by "
        f"Wilcoxon signed-rank tests with Holm's correction, and by 95% intervals from {RESAMPLES:,} bootstrap "
        "resamples. A difference is called clear if p is under 0.05 and the interval excludes zero."
    )
