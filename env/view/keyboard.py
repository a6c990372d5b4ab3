"""A robot that a person drives."""

import math

import pygame

from tankq.env import rules
from tankq.env.robot.sight import Orders, Sight
from tankq.env.robot.steering import FULL_THROTTLE, RADAR_OVERSHOOT

POWER_KEYS = {pygame.K_1: 1.0, pygame.K_2: 2.0, pygame.K_3: 3.0}
LEAD_STEP, MAX_LEAD = math.radians(4), math.radians(36)
HELP = {"↑ ↓ ← →": "drive", "A D": "lead the shot", "Space": "fire", "1 2 3": "power"}


class Human:
    """The radar locks on and the gun follows the enemy by themselves. `held` is the keys that are down."""

    name = "human"

    def __init__(self) -> None:
        self.held: set[int] = set()
        self.power = 2.0
        self._lead = 0.0

    def __call__(self, sight: Sight) -> Orders:
        self.power = next((power for key, power in POWER_KEYS.items() if key in self.held), self.power)
        wanted = MAX_LEAD * self._axis(pygame.K_a, pygame.K_d)
        self._lead += min(max(wanted - self._lead, -LEAD_STEP), LEAD_STEP)
        orders = Orders(
            ahead=FULL_THROTTLE * self._axis(pygame.K_DOWN, pygame.K_UP),
            turn=rules.MAX_BODY_TURN * self._axis(pygame.K_LEFT, pygame.K_RIGHT),
            turn_radar=rules.MAX_RADAR_TURN,
            fire=self.power if pygame.K_SPACE in self.held else None,
        )
        if sight.scan:
            bearing = sight.heading + sight.scan.bearing
            offset = math.remainder(bearing - sight.radar_heading, math.tau)
            orders.turn_radar = offset + math.copysign(RADAR_OVERSHOOT, offset)
            orders.turn_gun = math.remainder(bearing + self._lead - sight.gun_heading, math.tau)
        return orders

    def _axis(self, less: int, more: int) -> int:
        return (more in self.held) - (less in self.held)
