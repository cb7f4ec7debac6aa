"""The folder of an optimiser study, of the benchmark on test functions, or of a sweep."""

from collections.abc import Sequence

from core import __version__
from core.analysis.optimizer_study import ENTRANTS, OptimizerStudy, conditions_in_words, study_offers
from core.common.monitor import SILENT, Monitor
from core.export.methods import description_of, optimizer_sentences, search_sentence, with_references
from core.export.study.contents import StudyContents, study_contents
from core.export.study.methods_page import as_markdown
from core.figures.figure import Cell, LazyFigure, Table


def optimizer_study_contents(study: OptimizerStudy, monitor: Monitor = SILENT) -> StudyContents:
    plan = study.settings.plan("random")
    paragraphs = [
        f"{conditions_in_words(study)} Within a seed all optimisers shared their folds, which kept each mix whole. "
        "No search and random search were the controls. Held-out errors were paired by mix and compared by Wilcoxon "
        "signed-rank tests, and the searches' own scores by seed with t-tests, each with Holm's correction.",
        description_of(plan),
        search_sentence(plan, plan.settings_in_force()),
        " ".join(optimizer_sentences(name, plan.preset) for name in ENTRANTS[1:]),
    ]
    rows: list[list[Cell]] = []
    for name in ENTRANTS:
        for run, values in enumerate(zip(study.errors(name).tolist(), study.own_scores(name).tolist(), strict=True)):
            rows.append([name, study.settings.seed + run, *values])
    seeds = Table("Seed by seed", ["Optimiser", "Seed", "Held-out MAE", "The search's own score"], rows, exact=True)
    return study_contents({"Figures": study_offers(study)}, [seeds], _page(paragraphs), "", monitor)


def figures_contents(offers: Sequence[LazyFigure], monitor: Monitor = SILENT) -> StudyContents:
    """Their captions say how they were made."""
    page = _page(["The caption of each figure and table is on the first sheet of the workbook."])
    return study_contents({"Figures": offers}, [], page, "", monitor)


def _page(paragraphs: list[str]) -> str:
    texts, references = with_references([*paragraphs, f"The analysis was made with Chlorcast {__version__}."])
    if references:
        references.insert(0, "References")
    return "\n\n".join(["# Methods", *map(as_markdown, [*texts, *references])]) + "\n"
