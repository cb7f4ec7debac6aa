"""Which mixes to cast to meet a limit. The window and the command line both come here."""

import numpy as np

from core.common.errors import InputError
from core.common.formatting import count, given, number
from core.common.monitor import SILENT, Monitor
from core.common.records import Flags, Floats
from core.concrete.units import quantity
from core.decisions.limits import DOUBT_WORDS, Judge, Limit, measured_verdict, time_column
from core.decisions.mixes import account
from core.decisions.mixes.brief import OBJECTIVES, Brief
from core.decisions.mixes.outlook import Forecaster, Outlook
from core.decisions.mixes.practice import dryness_premium
from core.decisions.mixes.proposal import Design, Mixes
from core.decisions.mixes.search import distinct_mixes, search
from core.decisions.mixes.space import Space
from core.decisions.mixes.strength import STRENGTH, StrengthCheck
from core.training.scope import Doubt
from core.training.trained import TrainedModel

_OUT_OF_RANGE = 1.0
"""The shortfall of a mix of whose strength nothing is known: as if it had none."""
MOST_FRONT_POINTS = 80


def design(
    model: TrainedModel,
    limit: Limit,
    brief: Brief,
    strength_model: TrainedModel | None = None,
    monitor: Monitor = SILENT,
) -> Design:
    """`strength_model` is used only if the brief asks for a least strength."""
    aims, time = brief.aims, time_column(model.table)
    space = Space(model, brief, limit.age)
    batching, confidence = space.batching, aims.confidence / 100
    age = limit.age if time is None or np.isnan(space.bounds[time].low) else space.bounds[time].low
    judge = Judge(model, limit.model_copy(update={"age": age}), monitor.part(0, 0.1))
    forecaster = Forecaster(judge, batching.study, confidence, monitor.part(0, 0.1))
    if aims.strength is not None and strength_model is None:
        raise InputError("There are no strength results, so a least strength cannot be held.", "strength")
    check = StrengthCheck(strength_model, batching, aims) if strength_model and aims.strength is not None else None
    second = Forecaster(check.judge, check.study, confidence, monitor.part(0.1, 0.1)) if check else None

    def score(X: Floats) -> tuple[Floats, Floats]:
        weakness = np.zeros(len(X))
        if check and second:
            shortfall = second.shortfall(second.outlook(check.rows(X)).bound)
            weakness = np.where(check.covers(X), shortfall, _OUT_OF_RANGE)
        return forecaster.shortfall(forecaster.outlook(X).bound), weakness

    burden_of = batching.co2 if aims.objective == "co2" else batching.cost

    def ranked_by(X: Floats) -> Floats:
        return burden_of(X) * dryness_premium(batching, X)

    archive, curve = search(space, ranked_by, score, np.random.default_rng(aims.seed), monitor.part(0.1, 1))
    chosen = distinct_mixes(space, archive)
    X, met = archive.X[chosen], bool(archive.miss[chosen[0]] == 0)
    if check and not check.covers(X[:1])[0]:
        raise InputError("Strength cannot be checked: none of these mixes is like those tested for it.", "strength")
    outlook = forecaster.outlook(X)
    strength = second.outlook(check.rows(X)) if check and second else Outlook(*np.full((4, len(X)), np.nan))
    cautions = _cautions(judge, check, outlook, strength)
    if space.guessed:
        outlook = outlook._replace(chance=np.full(len(X), np.nan))
        cautions.insert(0, _why_no_chance(space.guessed))
    names = [f"{'Design' if met else 'Nearest'} {place + 1}" for place in range(len(X))]
    mixes = Mixes.of(batching, names, X, outlook.value)
    tested, results = account.tested_mixes(space)
    eligible = account.keeps_to_wishes(space, tested.X)
    if check and second and eligible.any():
        eligible &= check.judge.meets(second.outlook(check.rows(tested.X)).value)
    best = _best_tested(judge, tested, burden_of(tested.X), eligible)
    front = archive.front()
    front = front[np.unique(np.linspace(0, len(front) - 1, min(len(front), MOST_FRONT_POINTS)).round().astype(int))]
    claimed = not np.isnan(outlook.chance).any() and not (check and np.isnan(strength.chance).any())
    wanted = f"the limit of {judge.in_words()}"
    if check:
        wanted += f" and a strength of {check.judge.in_words()}, each"
    wanted += f" with {given(aims.confidence)}% confidence" if claimed else " with a margin for error"
    if met:
        summary = f"{count(len(X), 'mix is', 'mixes are')} predicted to meet {wanted}."
        if best is not None and judge.meets(tested.result[best]):
            summary += _saving(burden_of(X)[0], burden_of(tested.X)[best], aims.objective, batching.fills)
    else:
        summary = f"No mix within the tested range, usual practice and your own ranges is predicted to meet {wanted}. "
        summary += f"Of the nearest, the first would meet a limit of {quantity(outlook.bound[0], judge.target.unit)}"
        summary += f" and {quantity(strength.bound[0], check.judge.target.unit)}." if check else "."
    return Design(
        **account.common_parts(space, limit, brief, mixes),
        summary=summary,
        cautions=(*cautions, *account.cautions(space, brief, X)),
        assumptions=(*_aims_in_words(judge, brief, check, claimed), *account.assumptions(space, brief)),
        met=met,
        wanted=wanted,
        bound=outlook.bound,
        chance=outlook.chance,
        strength=strength.value,
        strength_bound=strength.bound,
        strength_target=check.judge.target if check else None,
        strength_fingerprint=check.model.table.fingerprint if check else "",
        front=np.column_stack([burden_of(archive.X[front]), judge.value * (1 + judge.sign * archive.shortfall[front])]),
        curve=curve,
        tested=tested,
        best_tested=best,
        tested_words="" if best is None else measured_verdict(judge, tested.result[best], int(results[best])),
    )


def _best_tested(judge: Judge, tested: Mixes, burden: Floats, eligible: Flags) -> int | None:
    """The leanest that passes, or else the nearest to passing, of those that keep to the rest of the brief."""
    rows = np.flatnonzero(eligible)
    miss = np.where(judge.meets(tested.result), 0, judge.sign * (tested.result - judge.value))
    return int(rows[np.lexsort([burden[rows], miss[rows]])[0]]) if rows.size else None


def _saving(designed: float, tested: float, objective: str, counts_aggregate: bool) -> str:
    if not tested:
        return ""
    change, name = 100 * (designed / tested - 1), "CO₂" if objective == "co2" else "cost"
    if not counts_aggregate:
        name += " in its paste"
    if change < -0.5:
        return f" The first has {number(-change, 2)}% less {name} than the best tested mix."
    return f" None has less {name} than the best tested mix, whose result a new casting may not repeat."


def _why_no_chance(guessed: list[str]) -> str:
    headers = ", ".join(f"“{header}”" for header in guessed)
    return (
        f"No confidence is claimed: the model relies on {headers}, which may not be yours to choose. If you can choose "
        "it, hold it at one value or give it a meaning. If it is measured, make it an Other result and train again."
    )


def _cautions(judge: Judge, check: StrengthCheck | None, outlook: Outlook, strength: Outlook) -> list[str]:
    model, found = judge.model, []
    if judge.meets(model.table.y).all():
        found.append("Every result in the data meets this limit: check its value and its unit.")
    if doubt := Doubt(outlook.doubts.max()):
        found.append(f"No confidence is claimed: {DOUBT_WORDS[doubt]}.")
    elif np.isnan(outlook.chance).any():
        cause = "too few mixes or studies were tested" if model.calibration else "the model was not tested"
        found.append(f"No confidence is claimed: {cause}, so the margin is uncalibrated.")
    if check and np.isnan(strength.chance).any():
        found.append("No confidence is claimed for strength: its margin is uncalibrated.")
    unchecked = (
        "Workability is" if check or model.table.target.meaning == STRENGTH else "Strength is unchecked. Workability is"
    )
    return [*found, f"{unchecked} not predicted: cast a trial mix."]


def _aims_in_words(judge: Judge, brief: Brief, check: StrengthCheck | None, claimed: bool) -> list[tuple[str, str]]:
    confidence = f"{given(brief.aims.confidence)}%, one-sided, with test scatter"
    lines = [
        ("Limit", judge.in_words()),
        ("Confidence", confidence if claimed else f"none is claimed; the margin is an uncalibrated {confidence}"),
        ("Margin", "widened where a second fit of the same tests expects worse than the model"),
        ("Test scatter", judge.scatter_in_words()),
        ("Kept down", OBJECTIVES[brief.aims.objective]),
    ]
    if check:
        model = check.model
        error = model.main_trial and quantity(model.main_trial.held_out.scores.mae, model.table.target.unit, 2)
        source = f"{model.name} on {count(len(model.table), 'result')} of “{model.table.target.header}”"
        lines.append(
            ("Strength", f"{check.judge.in_words()}; {source}" + (f", held-out error ±{error}" if error else ""))
        )
        unset = ", ".join(f"“{model.table.inputs[column].header}”" for column in check.unset)
        lines.append(("Strength's other inputs", unset and f"{unset}: aggregate to fill, no addition, or else typical"))
    return [line for line in lines if line[1]]
