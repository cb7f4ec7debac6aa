"""The two methods, each with its forms and its words."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from core.common.formatting import editable
from core.common.settings import Settings
from core.figures.setting_units import setting_unit
from core.importing.typed_settings import shown_setting
from core.service_life import fib, fib_settings, life365, life365_settings
from core.service_life.coefficient import Coefficient
from core.service_life.common_settings import Concrete, Structure
from core.service_life.inputs import MethodName
from core.service_life.outcome import Outcome


@dataclass(frozen=True)
class Method:
    """`implied` gives, from the values typed so far, the value that each blank field then stands for."""

    title: str
    source: str
    structure: type[Structure]
    concrete: type[Concrete]
    evaluate: Callable[[Any, Any, Coefficient], Outcome]
    implied: Callable[[Mapping[str, Any]], dict[str, float]]
    chloride_unit: str
    exponent: str
    scope: str

    def blanks(self, form: type[Settings], values: Mapping[str, Any]) -> dict[str, str]:
        """What each blank field of a form stands for, in words."""
        usual = {name: field.default for name, field in form.model_fields.items() if not field.is_required()}
        blanks = usual | self.implied(values)
        return {name: editable(shown_setting(blanks[name], setting_unit(form.model_fields[name]))) for name in usual}


def _numbers(values: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: values[name] for name in names if isinstance(values.get(name), int | float)}


def _implied_by_fib(values: Mapping[str, Any]) -> dict[str, float]:
    water_binder = _numbers(values, "water_binder").get("water_binder")
    mean, sd = fib_settings.usual_ageing(values.get("binder", ""), water_binder)
    found = {"ageing": mean, "ageing_sd": sd}
    if "zone" in values:
        found["convection"] = fib_settings.FibStructure.model_construct(zone=values["zone"]).convection_depth
    if surface := _numbers(values, "surface"):
        found["surface_sd"] = fib_settings.SURFACE_VARIATION * surface["surface"]
    return found


def _implied_by_life365(values: Mapping[str, Any]) -> dict[str, float]:
    concrete = life365_settings.Life365Concrete.model_construct(**_numbers(values, "fly_ash", "slag"))
    surface = life365_settings.SURFACES.get(values.get("zone", ""), ())
    return {"decay": round(concrete.exponent, 4), **dict(zip(("surface", "build_up"), surface, strict=False))}


METHODS: dict[MethodName, Method] = {
    "fib": Method(
        "fib 34: migration coefficient",
        "fib Bulletin 34",
        fib_settings.FibStructure,
        fib_settings.FibConcrete,
        fib.evaluate,
        _implied_by_fib,
        "% of binder",
        "Ageing exponent",
        "For uncracked concrete, and to the start of corrosion.",
    ),
    "life365": Method(
        "Life-365: bulk diffusion",
        "Life-365",
        life365_settings.Life365Structure,
        life365_settings.Life365Concrete,
        life365.evaluate,
        _implied_by_life365,
        "% of concrete",
        "Decay exponent",
        "For uncracked concrete exposed on one face. Only the coefficient and the cover vary.",
    ),
}
