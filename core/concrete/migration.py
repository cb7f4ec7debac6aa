"""The coefficient of the rapid chloride migration test, after NT Build 492."""

import math

ELECTRODE_VOLTS = 2.0


def migration_coefficient(voltage: float, temperature: float, thickness: float, depth: float, hours: float) -> float:
    """`D = 0.0239 (273+T) L / ((U−2) t) × (x − 0.0238 √((273+T) L x / (U−2)))`, in 10⁻¹² m²/s.

    U is the voltage (V), T the anolyte's mean temperature (°C), L the specimen's thickness and x the mean depth of
    penetration (mm), and t the test's duration (h). A tiny depth gives a negative result.
    """
    spread = _spread(voltage, temperature, thickness)
    return 0.0239 * spread / hours * (depth - 0.0238 * math.sqrt(spread * depth))


def least_depth(voltage: float, temperature: float, thickness: float) -> float:
    """The depth in mm at which the coefficient is zero."""
    return 0.0238**2 * _spread(voltage, temperature, thickness)


def _spread(voltage: float, temperature: float, thickness: float) -> float:
    return (273 + temperature) * thickness / (voltage - ELECTRODE_VOLTS)
