"""The built-in features, in four blocks. Each fills its own places among ALL_FEATURES, to be clipped to ±1.

Left and right are folded together: "ahead" is the way the tank is circling the enemy, or last was.
"""

import math
from collections import namedtuple
from collections.abc import Sequence
from typing import Any

from tankq.core.jit import kernel
from tankq.core.state import Array
from tankq.env import rules
from tankq.env.engine.state import Tank
from tankq.env.geometry import length, relative
from tankq.env.robot.senses.habits import height
from tankq.env.robot.senses.incoming import HIT_RATE_DEPTH, soonest_wave
from tankq.env.robot.senses.outgoing import FIRST_RATED_AIM, USUAL_POWER, best_rated_aim
from tankq.env.robot.senses.state import (
    AIM_COUNT,
    MAX_WAVES,
    Incoming,
    Outgoing,
    Senses,
    Wave,
    Waves,
)
from tankq.env.robot.senses.tracking import enemy_motion, is_gun_nearly_cold, my_motion, orbit_room, room
from tankq.env.robot.senses.waves import TARGET_RADIUS, hit_chance, place_factor
from tankq.env.rules import MAX_SPEED

USUAL_WIDTH = TARGET_RADIUS / math.asin(MAX_SPEED / rules.bullet_speed(USUAL_POWER))  # at a distance of 1
SPOTS, NEXT_SPOTS = 7, 5  # where the two soonest waves are sampled, evenly across the part within reach


def ranges_of(features: Sequence[str]) -> tuple[tuple[float, float], ...]:
    return tuple(RANGES.get(name, (-1.0, 1.0)) for name in features)


def _wave_features(wave: str, spots: int) -> tuple[str, ...]:
    profiles = (f"{wave}_{profile}_{spot}" for profile in ("threat", "visits") for spot in range(spots))
    return (f"{wave}_urgency", f"{wave}_power", f"{wave}_offset", *profiles)


GUN_FEATURES = ("hit_rate", "circular_edge", "habit_edge", "recent_edge", "expected_gain", "lucky_gain")
THREAT_FEATURES = (
    *("enemy_hit_rate", "experience"),
    *_wave_features("wave", SPOTS),
    *_wave_features("next_wave", NEXT_SPOTS),
)
MOTION_FEATURES = (
    *("distance", "closeness", "energy", "enemy_energy", "energy_lead", "weakness", "enemy_weakness"),
    *("gun_heat", "gun_ready", "enemy_gun_heat", "speed", "advancing", "steadiness"),
    *("enemy_speed", "enemy_same_way", "enemy_advancing"),
    *("room_ahead", "room_behind", "room_to_retreat", "enemy_room_to_retreat"),
)
# With raw actions nothing steers or aims for the agent, so it also gets angles, with left and right apart.
ANGLE_FEATURES = (
    *("gun_error", "gun_error_fine", "bearing_sin", "bearing_cos", "velocity", "drift"),
    *("enemy_lateral", "room_in_front", "room_in_rear"),
)
FEATURES = (
    *MOTION_FEATURES,
    *GUN_FEATURES[:4],
    *THREAT_FEATURES[:2],
    *GUN_FEATURES[4:],
    *THREAT_FEATURES[2:],
)
ALL_FEATURES = (*FEATURES, *ANGLE_FEATURES)
# What −1 and 1 stand for, in the features that are a plain quantity.
RANGES = {"distance": (150.0, 750.0), "velocity": (-MAX_SPEED, MAX_SPEED)}
RANGES |= dict.fromkeys(("energy", "enemy_energy"), (0.0, 120.0))
RANGES |= dict.fromkeys(("speed", "enemy_speed"), (0.0, MAX_SPEED))
RANGES |= dict.fromkeys(("gun_heat", "enemy_gun_heat"), (0.0, 1.6))
FEATURE_COUNT = len(FEATURES)
AT: Any = namedtuple("Places", ALL_FEATURES)(*range(len(ALL_FEATURES)))


@kernel
def describe_motion(senses: Senses, tank: Tank, out: Array) -> None:
    arena, me, enemy = senses.arena, my_motion(senses), enemy_motion(senses)
    enemy_energy = max(senses.enemy_energy, 0.0)
    out[AT.distance] = me.distance / 300 - 1.5
    out[AT.closeness] = (120 / me.distance) ** 2
    out[AT.energy] = tank.energy / 60 - 1
    out[AT.enemy_energy] = enemy_energy / 60 - 1
    out[AT.energy_lead] = (tank.energy - enemy_energy) / (tank.energy + enemy_energy + 10)
    out[AT.weakness] = max(1 - tank.energy / 16, 0.0)
    out[AT.enemy_weakness] = max(1 - enemy_energy / 16, 0.0)
    out[AT.gun_heat] = tank.gun_heat / 0.8 - 1
    out[AT.gun_ready] = 1.0 if is_gun_nearly_cold(tank) else 0.0
    out[AT.enemy_gun_heat] = senses.enemy_heat / 0.8 - 1
    out[AT.speed] = abs(me.lateral) / 4 - 1
    out[AT.advancing] = me.advancing / MAX_SPEED
    out[AT.steadiness] = me.since_braking / 15 - 1
    out[AT.enemy_speed] = abs(enemy.lateral) / 4 - 1
    out[AT.enemy_same_way] = enemy.lateral * me.direction / MAX_SPEED
    out[AT.enemy_advancing] = enemy.advancing / MAX_SPEED
    out[AT.room_ahead] = orbit_room(arena, me, 1.0) / 150 - 1
    out[AT.room_behind] = orbit_room(arena, me, -1.0) / 150 - 1
    out[AT.room_to_retreat] = room(arena, me, me.out_x, me.out_y) / 150 - 1
    out[AT.enemy_room_to_retreat] = room(arena, enemy, enemy.out_x, enemy.out_y) / 150 - 1


@kernel
def describe_gun(senses: Senses, outgoing: Outgoing, out: Array) -> None:
    best_aim = best_rated_aim(outgoing)
    best = outgoing.aim_ratings[best_aim].value
    for aim in range(FIRST_RATED_AIM, AIM_COUNT):
        behind = best - outgoing.aim_ratings[aim].value
        out[AT.circular_edge + aim - FIRST_RATED_AIM] = 0.5 - 4 * behind / (best + 0.1)
    width = USUAL_WIDTH / my_motion(senses).distance
    chance = hit_chance(outgoing.aim_ratings[best_aim], outgoing.rated_width, width)
    out[AT.hit_rate] = 3 * math.sqrt(chance) - 1.3
    out[AT.expected_gain], out[AT.lucky_gain] = _gain_in_flight(outgoing.waves)


@kernel
def describe_threat(senses: Senses, incoming: Incoming, out: Array) -> None:
    width, waves = USUAL_WIDTH / my_motion(senses).distance, incoming.waves
    chance = hit_chance(incoming.enemy_hit_rate, incoming.exposed_width, width)
    out[AT.enemy_hit_rate] = 4 * math.sqrt(chance) - 1.3
    out[AT.experience] = 2 * incoming.enemy_hit_rate.count / HIT_RATE_DEPTH - 1
    slot, ticks = soonest_wave(senses, waves, 0.0)
    _describe_wave(senses, waves.ring[slot], ticks, out[AT.wave_urgency : AT.next_wave_urgency])
    slot, ticks = soonest_wave(senses, waves, max(ticks, 0.0))
    _describe_wave(senses, waves.ring[slot], ticks, out[AT.next_wave_urgency : FEATURE_COUNT])


@kernel
def describe_angles(senses: Senses, tank: Tank, out: Array) -> None:
    arena, me, enemy = senses.arena, my_motion(senses), enemy_motion(senses)
    gun_error = relative(enemy.bearing - tank.gun_heading)
    east, north = me.east, me.north
    out[AT.gun_error], out[AT.gun_error_fine] = gun_error, gun_error * 5
    out[AT.bearing_sin] = enemy.out_x * north - enemy.out_y * east
    out[AT.bearing_cos] = enemy.out_x * east + enemy.out_y * north
    out[AT.velocity] = tank.velocity / MAX_SPEED
    out[AT.drift] = (me.lateral + enemy.lateral) * 15 / me.distance
    out[AT.enemy_lateral] = enemy.lateral / MAX_SPEED
    out[AT.room_in_front] = room(arena, me, east, north) / 100 - 1
    out[AT.room_in_rear] = room(arena, me, -east, -north) / 100 - 1


@kernel
def _gain_in_flight(waves: Waves) -> tuple[float, float]:
    """The energy lead that our flying bullets should bring: as their aims are rated, and by luck alone."""
    expected = lucky = 0.0
    for number in range(waves.oldest, waves.launched):
        wave = waves.ring[number % MAX_WAVES]
        if wave.live and wave.real:
            gain = rules.bullet_damage(wave.power) + rules.ENERGY_RETURN * wave.power
            expected += gain * wave.chance
            lucky += gain * min(wave.half_width, 1.0)
    return expected / (expected + 15), lucky / (lucky + 8)


@kernel
def _describe_wave(senses: Senses, wave: Wave, ticks: float, out: Array) -> None:
    """Fill the `_wave_features`. The spots run from the furthest back within reach to the furthest ahead."""
    urgency, power, offset, threat = 0, 1, 2, 3
    spots = (len(out) - threat) // 2
    visits = threat + spots
    for index in range(len(out)):
        out[index] = 0
    if ticks < 0:
        return
    arena, me = senses.arena, my_motion(senses)
    here = place_factor(wave, me.x, me.y)
    factor_per_pixel = me.direction / (wave.escape * length(me.x - wave.x, me.y - wave.y))
    speed, braking = abs(me.lateral), min(abs(me.lateral) / 2, ticks)
    furthest = _run(speed, ticks, orbit_room(arena, me, 1.0))
    rearmost = (speed - braking) * braking - _run(0.0, ticks - braking, orbit_room(arena, me, -1.0))
    out[urgency], out[power] = 8 / (ticks + 8), wave.power / rules.MAX_POWER
    out[offset] = here * math.copysign(1.0, factor_per_pixel)

    mean_visits = 0.0
    for spot in range(spots):
        factor = here + factor_per_pixel * (rearmost + (furthest - rearmost) * spot / (spots - 1))
        danger = height(wave.threat, factor)
        out[threat + spot] = 1.5 * danger / (danger + 0.4)
        out[visits + spot] = 5 * height(wave.visits, factor)
        mean_visits += out[visits + spot] / spots
    for spot in range(spots):
        out[visits + spot] -= mean_visits


@kernel
def _run(speed: float, ticks: float, free: float) -> float:
    """Roughly how far sideways a tank gets at full throttle. Past the `free` room it slides along a wall."""
    speeding_up = min(MAX_SPEED - speed, ticks)
    distance = (speed + speeding_up) * ticks - speeding_up**2 / 2
    return min(distance, (distance + free) / 2)
