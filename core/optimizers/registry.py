"""Every optimiser by name. A new one is a file and a line here."""

from pkgutil import resolve_name
from typing import NamedTuple

from core.optimizers.base import Optimizer


class OptimizerEntry(NamedTuple):
    """`abbreviation` is the papers', where `short` differs from it: to a concrete laboratory, FA is fly ash."""

    short: str
    label: str
    path: str
    abbreviation: str = ""

    def load(self) -> type[Optimizer]:
        return resolve_name(f"core.optimizers.{self.path}")


OPTIMIZERS = {
    "woa": OptimizerEntry("WOA", "Whale optimisation", "whale:Whale"),
    "mwoa": OptimizerEntry("MWOA", "Mixed whale optimisation", "whale:MixedWhale"),
    "fa": OptimizerEntry("Firefly", "Firefly algorithm", "firefly:Firefly", "FA"),
    "cfa": OptimizerEntry("Chaotic firefly", "Chaotic firefly algorithm", "firefly:ChaoticFirefly", "CFA"),
    "pso": OptimizerEntry("PSO", "Particle swarm", "swarm:ParticleSwarm"),
    "ga": OptimizerEntry("GA", "Genetic algorithm", "genetic:Genetic"),
    "random": OptimizerEntry("Random", "Random search (the control)", "random_search:RandomSearch"),
}
