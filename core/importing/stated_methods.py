"""Which test a coefficient or a resistivity is from, by the words that stand beside its name."""

import re

from core.importing.wording import listed

STEADY_STATE = "steady_state_coefficient"
COEFFICIENTS = ("migration_coefficient", "diffusion_coefficient", "chloride_coefficient", STEADY_STATE)
# De and Ds are steady-state symbols only at the end: elsewhere "de" is a Spanish, Portuguese or French word.
_STEADY_SYMBOL = re.compile(r"(?<!\S)d ?[es]$")


def with_stated_method(meaning: str, words: str) -> str:
    """The meaning, made exact by `words`, which are the `tokens` of a header without its unit."""
    words = listed("specimen_state").sub(" ", words).strip()
    if meaning == "resistivity":
        return _resistivity(words)
    if meaning not in COEFFICIENTS:
        return meaning
    if _is_of_another_substance(words):
        return "other_result"
    if is_steady_state(words):
        return STEADY_STATE
    return meaning


def is_non_steady_state(words: str) -> bool:
    return bool(listed("non_steady_state").search(words))


def is_steady_state(words: str) -> bool:
    """Some laboratories call any coefficient "effective", so that word gives way to a named non-steady-state test."""
    others, non_steady_count = listed("non_steady_state").subn(" ", words)
    if listed("steady_state").search(others):
        return True
    is_effective = listed("effective").search(others) or _STEADY_SYMBOL.search(words)
    return bool(is_effective) and not non_steady_count


def _is_of_another_substance(words: str) -> bool:
    """The substance that is named first is the one that moves: "oxygen diffusion after chloride ingress"."""
    other = listed("not_chloride").search(words)
    chloride = listed("chloride").search(words)
    if other is None:
        return False
    return chloride is None or other.start() < chloride.start()


def _resistivity(words: str) -> str:
    is_surface = listed("surface_method").search(words)
    is_bulk = listed("bulk_method").search(words)
    if is_surface and not is_bulk:
        return "surface_resistivity"
    if is_bulk and not is_surface:
        return "bulk_resistivity"
    return "resistivity"
