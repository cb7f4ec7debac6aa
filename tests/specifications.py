"""Specifications for the made-up laws."""

from core.prediction.compliance import verdict_in_words
from core.prediction.specification import Requirement, Specification


def charge(value, **fields):
    return Requirement(subject="charge_passed", unit="C", most=value, **fields)


def average_strength(value, **fields):
    return Requirement(subject="compressive_strength", unit="MPa", least=value, **fields)


def specified_strength(value, unit="MPa", **fields):
    return Requirement(subject="specified_strength", unit=unit, least=value, **fields)


def all_of(*requirements, **fields):
    return Specification(requirements=requirements, **fields)


def charge_limit(value, confidence=90, **fields):
    return all_of(charge(value, **fields), confidence=confidence)


def verdicts(sheet):
    return [verdict_in_words(sheet.compliance, row) for row in range(len(sheet.names))]
