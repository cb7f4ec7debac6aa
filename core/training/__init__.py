"""From a table and a plan to a validated, calibrated model."""
