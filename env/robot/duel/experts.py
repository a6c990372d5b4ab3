"""The experts that a battle starts with."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from tankq.env.robot.duel.forecast import Forecaster, Source
from tankq.env.robot.duel.traits import Trait

Weights = Mapping[Trait, float]
# How much a difference in each trait counts, for ever finer measures of likeness.
BASIC = {Trait.FLIGHT: 3, Trait.LATERAL: 4, Trait.ACCELERATION: 2}
USUAL = {
    Trait.FLIGHT: 4,
    Trait.LATERAL: 4,
    Trait.ACCELERATION: 2,
    Trait.AHEAD: 4,
    Trait.BEHIND: 1.5,
    Trait.SINCE_BRAKING: 2,
    Trait.ADVANCING: 1.5,
}
RICH = USUAL | {Trait.SINCE_REVERSAL: 2, Trait.SHORT_RUN: 2, Trait.LONG_RUN: 1.5, Trait.SPEED: 1}
SURFING = RICH | {Trait.WAVE_PLACE: 3, Trait.WAVE_URGENCY: 1.5, Trait.LAST_FACTOR: 1}


class Prior(NamedTuple):
    """An `Expert` and its `Likeness`, before it has learned."""

    source: Source
    trust: float
    weights: Weights = MappingProxyType({})
    ageing: float = 0
    sharpness: int = 2
    blur: float = 0.05
    by_reach: bool = False
    peaked: bool = False


GUN = (
    Prior(Source.HEAD_ON, 0.0),
    Prior(Source.CIRCULAR, 0.1),
    Prior(Source.REACH, 1.5, blur=0.04),
    Prior(Source.VISITS, 0.8, RICH | {Trait.SINCE_SHOT: 1}, 0.5, 2, by_reach=True),
    Prior(Source.VISITS, 0.3, SURFING | {Trait.SINCE_SHOT: 4}, 4, 2),
    Prior(Source.DODGES, 0.4, SURFING, 1, 2, by_reach=True),
    Prior(Source.DODGES, 0.2, USUAL, 25, 2, by_reach=True),
    Prior(Source.DODGES, 0.1, BASIC, 50, 1),
    Prior(Source.BULLETS, 0.0, USUAL, 20, 2),
    Prior(Source.BULLETS, 0.0, BASIC, 60, 2),
    Prior(Source.VISITS, 0.0, RICH, 0.5, 1, by_reach=True, peaked=True),
    Prior(Source.DODGES, 0.0, USUAL, 25, 2, by_reach=True, peaked=True),
)
DANGER = (
    Prior(Source.HEAD_ON, 0.5),
    Prior(Source.LINEAR, 0.25),
    Prior(Source.CIRCULAR, 0.25),
    Prior(Source.REACH, 0.7, blur=0.08),
    Prior(Source.BULLETS, 0.3, BASIC, 25, 2),
    Prior(Source.BULLETS, 0.4, USUAL, 8, 3),
    Prior(Source.BULLETS, 0.4, RICH, 3, 2, by_reach=True),
    Prior(Source.VISITS, 0.15, RICH, 0, 1, by_reach=True, peaked=True),
    Prior(Source.VISITS, 0.15, USUAL, 0, 1, peaked=True),
    Prior(Source.VISITS, 0.1, USUAL | {Trait.SINCE_SHOT: 2}, 6, 2, peaked=True),
    Prior(Source.DODGES, 0.1, RICH, 5, 2, by_reach=True, peaked=True),
    Prior(Source.DODGES, 0.1, USUAL, 30, 2, peaked=True),
)


def appoint(forecaster: Forecaster, priors: tuple[Prior, ...], learning_rate: float) -> None:
    forecaster.expert_count, forecaster.learning_rate = len(priors), learning_rate
    for expert, prior in zip(forecaster.experts, priors, strict=False):
        expert.source, expert.trust, expert.blur, expert.peaked = (
            prior.source,
            prior.trust,
            prior.blur,
            prior.peaked,
        )
        likeness = expert.likeness
        likeness.weights[:] = [prior.weights.get(trait, 0) for trait in Trait]
        likeness.ageing, likeness.sharpness, likeness.by_reach = prior.ageing, prior.sharpness, prior.by_reach
