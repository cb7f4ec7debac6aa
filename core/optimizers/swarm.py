"""Particle swarm optimisation (PSO)."""

from collections.abc import Iterator

import numpy as np

from core.common.settings import setting
from core.optimizers.base import Box, LongSearchSettings, Optimizer, Tally

_FIRST_INERTIA = 0.9
_LAST_INERTIA = 0.4
_TOP_SPEED = 0.2
"""The longest move in one generation, as a share of the box."""


class SwarmSettings(LongSearchSettings):
    c1: float = setting(1.0, "Own pull (c1)", "How strongly a particle returns to its own best.", ge=0, le=4)
    c2: float = setting(2.0, "Social pull (c2)", "How strongly a particle follows the swarm's best.", ge=0, le=4)


class ParticleSwarm(Optimizer):
    """`v = w v + c1 r1 (own best - x) + c2 r2 (swarm's best - x)`, then `x += v`, with the inertia w falling."""

    Settings = SwarmSettings

    def _evolve(self, tally: Tally, box: Box, generations: int, rng: np.random.Generator) -> Iterator[None]:
        settings = self.settings
        particles = box.with_start(box.sample(settings.population, rng))
        own_scores = tally.score(particles)
        own_best = particles.copy()
        velocity = np.zeros_like(particles)
        top_speed = _TOP_SPEED * box.width
        yield
        for inertia in np.linspace(_FIRST_INERTIA, _LAST_INERTIA, generations):
            velocity *= inertia
            for pull, goal in ((settings.c1, own_best), (settings.c2, tally.best)):
                velocity += (goal - particles) * (pull * rng.random(particles.shape))
            np.clip(velocity, -top_speed, top_speed, out=velocity)
            aimed = particles + velocity
            particles = aimed.copy()
            scores = tally.score(particles)
            # A particle that kept its speed at a wall would stay pressed against it.
            velocity[particles != aimed] *= -0.5
            improved = scores < own_scores
            own_best[improved] = particles[improved]
            own_scores[improved] = scores[improved]
            yield
