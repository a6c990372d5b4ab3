"""A design that reads all of a `Sight`, and gives every kind of order."""

import math

from tankq.env import Design, Event, Orders, Sight

design = Design(ticks=3, features=["gun_ready", "wave_urgency"])
POWERS = [0.5, 1, 3]


def short_way(angle):
    return (angle + math.pi) % math.tau - math.pi


@design.feature(low=0, high=400)
def wall(sight: Sight):
    return min([sight.x, sight.y, 800 - sight.x, 600 - sight.y])


@design.feature(low=-20, high=20)
def last_step(sight: Sight):
    step = sight.step
    return step.dealt - step.taken + step.lead / 2 + step.wall_hits + step.action


@design.feature(low=-9, high=9)
def events(sight: Sight):
    return sum(event.kind / 10 for event in sight.events if event.kind is not Event.HIT_WALL) - (
        not sight.scan
    )


@design.feature(low=-200, high=200)
def remaining(sight: Sight):
    turns = sight.turn_remaining + sight.gun_turn_remaining + sight.radar_turn_remaining
    return sight.distance_remaining + 10 * turns


@design.action
def charge(sight: Sight):
    return Orders(ahead=300, turn=sight.enemy.bearing, max_velocity=8 - sight.time % 3)


@design.action
def shoot(sight: Sight):
    orders = Orders(turn_gun=short_way(sight.heading + sight.enemy.bearing - sight.gun_heading))
    if sight.scan and sight.gun_heat == 0:
        orders.fire = POWERS[-int(sight.scan.distance) // 100 % 3]
    return orders


@design.action
def back_off(sight: Sight):
    if sight.velocity > -2:
        return Orders(ahead=-150, turn_radar=math.remainder(sight.enemy.heading, 1))
