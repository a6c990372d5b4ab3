"""A simple tank: five things to see, seven things to do, and a reward. Change any of them, and train it with

    tankq train --design my_tank.py

Angles are radians, clockwise. The field is 800 wide and 600 high. The radar follows the enemy by itself.
"""

import math

from tankq.env import Design, Orders, Sight

design = Design(ticks=4)  # each action is held for this many ticks


def short_way(angle: float) -> float:
    return math.remainder(angle, math.tau)


def gun_offset(sight: Sight) -> float:
    """How far the gun must turn to point at the enemy."""
    return short_way(sight.heading + sight.enemy.bearing - sight.gun_heading)


# What the tank sees. From `low` to `high` becomes -1 to 1 for a network, or `levels` steps for a table.


@design.feature(low=0, high=600, levels=6)
def distance(sight: Sight) -> float:
    return sight.enemy.distance


@design.feature(low=0, high=100, levels=3)
def energy(sight: Sight) -> float:
    return sight.energy


@design.feature(low=0, high=8, levels=2)
def enemy_speed(sight: Sight) -> float:
    return abs(sight.enemy.velocity)


@design.feature(low=0, high=0.3, levels=2)
def aim_error(sight: Sight) -> float:
    return abs(gun_offset(sight))


@design.feature(low=0, high=1, levels=2)
def gun_heat(sight: Sight) -> float:
    return sight.gun_heat


# What it can do. An order that an action leaves out carries on as it was.


@design.action
def advance(sight: Sight) -> Orders:
    return Orders(ahead=100, turn=sight.enemy.bearing)


@design.action
def retreat(sight: Sight) -> Orders:
    return Orders(ahead=-100, turn=sight.enemy.bearing)


@design.action
def circle_left(sight: Sight) -> Orders:
    return Orders(ahead=-100, turn=short_way(sight.enemy.bearing + math.pi / 2))


@design.action
def circle_right(sight: Sight) -> Orders:
    return Orders(ahead=100, turn=short_way(sight.enemy.bearing + math.pi / 2))


@design.action
def aim(sight: Sight) -> Orders:
    return Orders(turn_gun=gun_offset(sight))


@design.action
def stop(sight: Sight) -> Orders:
    return Orders(ahead=0, turn=0)


@design.action
def fire(sight: Sight) -> Orders:
    return Orders(fire=3)


# What it is after. `sight.step` is the step just ended, and its outcome is 1 for a win or -1 for a loss.


@design.reward
def reward(sight: Sight) -> float:
    return (sight.step.dealt - sight.step.taken) / 10 + sight.step.outcome
