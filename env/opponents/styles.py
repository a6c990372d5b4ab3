"""The four rivals, the random variants to train against, and the variants kept out of training."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from tankq.env.opponents.rivals import (
    BEST_RATED,
    PATTERN,
    Movement,
    Rival,
    Tactics,
    run_rival,
    sense_as_rival,
    start_rival,
)
from tankq.env.robot.interface import Robot
from tankq.env.robot.senses.habits import SEGMENTATION_COUNT, weigh
from tankq.env.robot.senses.incoming import SHOTS_TRUST, prime_incoming
from tankq.env.robot.senses.outgoing import GUN_TRUST, prime_outgoing
from tankq.env.robot.senses.state import Aim


@dataclass(frozen=True)
class Style:
    """The fields of `Tactics`, and the settings of the rival's guess-factor statistics."""

    movement: Movement
    aim: int
    distance: float = 500
    power: float = 1.9
    leg: float = 1
    flatten: float = 0
    scatter: float = 0
    thrift: float = 20
    gun_trust: tuple[float, ...] = GUN_TRUST  # the gun's weight for each of the SEGMENTATIONS
    gun_depth: float = 100  # the rolling depth of the main gun
    recent_depth: float = 4  # and of the anti-surfer gun
    surf_trust: tuple[float, ...] = SHOTS_TRUST  # the weights for surfing, and for the flattener

    def apply(self, rival: Rival) -> None:
        for name in Tactics.dtype.names or ():
            setattr(rival.style, name, getattr(self, name))
        outgoing, incoming, unused = rival.outgoing, rival.incoming, [0] * SEGMENTATION_COUNT
        prime_outgoing(outgoing)
        prime_incoming(incoming)
        weigh(outgoing.enemy_visits, self.gun_trust, self.gun_depth)
        uses_recent = self.aim in (Aim.RECENT, BEST_RATED)
        weigh(outgoing.enemy_recent, self.gun_trust if uses_recent else unused, self.recent_depth)
        incoming.enemy_shots.trust[:] = self.surf_trust
        incoming.own_visits.trust[:] = incoming.own_recent.trust[:] = (
            self.surf_trust if self.flatten else unused
        )


def rival_robot(style: Style | None) -> Robot:
    """Without a style, it draws a new one for each battle."""

    def start_battle(rival: Rival, generator: np.random.Generator) -> None:
        (style or random_variant(generator)).apply(rival)

    return Robot(Rival, run_rival, start_battle, start_rival, sense_as_rival)


RIVALS = {
    "rammer": Style(Movement.RAM, Aim.LINEAR, power=2.5),
    "circler": Style(Movement.ORBIT, Aim.CIRCULAR, distance=400, power=2, leg=20),
    "guesser": Style(Movement.WANDER, Aim.HABIT),
    "surfer": Style(Movement.SURF, Aim.HABIT),
}

# Each has a movement, a distance or a gun that `random_variant` never draws.
HOLDOUTS = {
    "oscillator": Style(Movement.OSCILLATE, Aim.HABIT, distance=400, leg=22, gun_trust=(0, 0, 0, 1, 0, 0)),
    "stopper": Style(Movement.STOP_AND_GO, Aim.HABIT, leg=7, gun_trust=(0.1, 0, 0, 0, 1, 0)),
    "sniper": Style(Movement.WANDER, Aim.RECENT, distance=700, power=1.2, leg=1.8),
    "brawler": Style(Movement.ORBIT, Aim.HABIT, distance=160, power=3, leg=18),
    "duellist": Style(Movement.SURF, Aim.HABIT, distance=220, power=2.6, gun_trust=(0, 0, 0, 0, 0, 1)),
}

MOVEMENT_SHARES = {Movement.RAM: 0.08, Movement.ORBIT: 0.17, Movement.WANDER: 0.25, Movement.SURF: 0.5}
GUN_SHARES = {
    Aim.HEAD_ON: 0.03,
    Aim.LINEAR: 0.06,
    Aim.CIRCULAR: 0.06,
    Aim.HABIT: 0.35,
    Aim.RECENT: 0.15,
    BEST_RATED: 0.15,
    PATTERN: 0.2,
}


def random_variant(generator: np.random.Generator) -> Style:
    def trust() -> tuple[float, ...]:
        """Weights for about half of the segmentations. The first, which has one segment, is always used."""
        used = generator.random(SEGMENTATION_COUNT) < 0.5
        return (0.2, *(used * generator.uniform(0.5, 3, SEGMENTATION_COUNT))[1:])

    def draw(shares: Mapping[Any, float]) -> int:
        return int(generator.choice(list(shares), p=list(shares.values())))

    movement = Movement(draw(MOVEMENT_SHARES))
    return Style(
        movement,
        draw(GUN_SHARES),
        distance=generator.uniform(250, 600),
        power=generator.uniform(0.5, 3.0),
        leg=generator.uniform(12, 70) if movement == Movement.ORBIT else generator.uniform(0.5, 1.5),
        flatten=generator.choice((0.0, 1.0, 4.0)),
        scatter=generator.choice((0, 0, 0, 0, 0, 0.15, 0.8)),
        thrift=generator.uniform(1, 60),
        gun_trust=trust(),
        gun_depth=10 ** generator.uniform(0.7, 3),
        recent_depth=generator.uniform(1.5, 8),
        surf_trust=trust(),
    )
