"""The observation: named features, each within ±1.

Left and right are folded together: "ahead" is the way the tank is circling the enemy, or last was.
"""

import math
from collections import namedtuple
from typing import Any

from tankq.core.jit import kernel
from tankq.core.state import AnyRecord, Array
from tankq.env import rules
from tankq.env.geometry import clip, length, relative
from tankq.env.robot.senses.habits import height
from tankq.env.robot.senses.incoming import HIT_RATE_DEPTH, soonest_wave
from tankq.env.robot.senses.outgoing import FIRST_RATED_AIM, USUAL_POWER, best_rated_aim
from tankq.env.robot.senses.state import AIM_COUNT, MAX_WAVES
from tankq.env.robot.senses.tracking import enemy_motion, my_motion, orbit_room, room
from tankq.env.robot.senses.waves import TARGET_RADIUS, hit_chance, place_factor
from tankq.env.rules import MAX_SPEED

USUAL_WIDTH = TARGET_RADIUS / math.asin(MAX_SPEED / rules.bullet_speed(USUAL_POWER))  # at a distance of 1
SPOTS, NEXT_SPOTS = 7, 5  # where the two soonest waves are sampled, evenly across the part within reach


def _wave_features(wave: str, spots: int) -> tuple[str, ...]:
    profiles = (f"{wave}_{profile}_{spot}" for profile in ("threat", "visits") for spot in range(spots))
    return (f"{wave}_urgency", f"{wave}_power", f"{wave}_offset", *profiles)


FEATURES = (
    *("distance", "closeness", "energy", "enemy_energy", "energy_lead", "weakness", "enemy_weakness"),
    *("gun_heat", "gun_ready", "enemy_gun_heat", "speed", "advancing", "steadiness"),
    *("enemy_speed", "enemy_same_way", "enemy_advancing"),
    *("room_ahead", "room_behind", "room_to_retreat", "enemy_room_to_retreat"),
    *("hit_rate", "circular_edge", "habit_edge", "recent_edge", "enemy_hit_rate", "experience"),
    *("expected_gain", "lucky_gain"),
    *_wave_features("wave", SPOTS),
    *_wave_features("next_wave", NEXT_SPOTS),
)
# With raw actions nothing steers or aims for the agent, so it also gets angles, with left and right apart.
RAW_FEATURES = (
    *FEATURES,
    *("gun_error", "gun_error_fine", "bearing_sin", "bearing_cos", "velocity", "drift"),
    *("enemy_lateral", "room_in_front", "room_in_rear"),
)
FEATURE_COUNT = len(FEATURES)
AT: Any = namedtuple("Places", RAW_FEATURES)(*range(len(RAW_FEATURES)))


@kernel
def observe(senses: AnyRecord, memory: AnyRecord, tank: AnyRecord, out: Array) -> None:
    at, me, enemy = AT, my_motion(senses), enemy_motion(senses)
    enemy_energy = max(senses.enemy_energy, 0.0)
    out[at.distance] = me.distance / 300 - 1.5
    out[at.closeness] = (120 / me.distance) ** 2
    out[at.energy] = tank.energy / 60 - 1
    out[at.enemy_energy] = enemy_energy / 60 - 1
    out[at.energy_lead] = (tank.energy - enemy_energy) / (tank.energy + enemy_energy + 10)
    out[at.weakness] = max(1 - tank.energy / 16, 0.0)
    out[at.enemy_weakness] = max(1 - enemy_energy / 16, 0.0)
    out[at.gun_heat] = tank.gun_heat / 0.8 - 1
    out[at.gun_ready] = 1.0 if tank.gun_heat < 0.35 else 0.0
    out[at.enemy_gun_heat] = senses.enemy_heat / 0.8 - 1
    out[at.speed] = abs(me.lateral) / 4 - 1
    out[at.advancing] = me.advancing / MAX_SPEED
    out[at.steadiness] = me.since_braking / 15 - 1
    out[at.enemy_speed] = abs(enemy.lateral) / 4 - 1
    out[at.enemy_same_way] = enemy.lateral * me.direction / MAX_SPEED
    out[at.enemy_advancing] = enemy.advancing / MAX_SPEED
    out[at.room_ahead] = orbit_room(me, 1.0) / 150 - 1
    out[at.room_behind] = orbit_room(me, -1.0) / 150 - 1
    out[at.room_to_retreat] = room(me, me.out_x, me.out_y) / 150 - 1
    out[at.enemy_room_to_retreat] = room(enemy, enemy.out_x, enemy.out_y) / 150 - 1

    best_aim = best_rated_aim(memory)
    best = memory.aim_ratings[best_aim].value
    for aim in range(FIRST_RATED_AIM, AIM_COUNT):
        out[at.circular_edge + aim - FIRST_RATED_AIM] = 0.5 - 4 * (best - memory.aim_ratings[aim].value) / (
            best + 0.1
        )
    width = USUAL_WIDTH / me.distance
    our_chance = hit_chance(memory.aim_ratings[best_aim], memory.rated_width, width)
    its_chance = hit_chance(memory.enemy_hit_rate, memory.exposed_width, width)
    out[at.hit_rate] = 3 * math.sqrt(our_chance) - 1.3
    out[at.enemy_hit_rate] = 4 * math.sqrt(its_chance) - 1.3
    out[at.experience] = 2 * memory.enemy_hit_rate.count / HIT_RATE_DEPTH - 1
    out[at.expected_gain], out[at.lucky_gain] = _gain_in_flight(senses)

    slot, ticks = soonest_wave(senses, 0.0)
    _describe_wave(senses.incoming.ring[slot], ticks, me, out[at.wave_urgency : at.next_wave_urgency])
    slot, ticks = soonest_wave(senses, max(ticks, 0.0))
    _describe_wave(senses.incoming.ring[slot], ticks, me, out[at.next_wave_urgency : FEATURE_COUNT])

    if len(out) > FEATURE_COUNT:
        gun_error = relative(enemy.bearing - tank.gun_heading)
        east, north = me.east, me.north
        out[at.gun_error], out[at.gun_error_fine] = gun_error, gun_error * 5
        out[at.bearing_sin] = enemy.out_x * north - enemy.out_y * east
        out[at.bearing_cos] = enemy.out_x * east + enemy.out_y * north
        out[at.velocity] = tank.velocity / MAX_SPEED
        out[at.drift] = (me.lateral + enemy.lateral) * 15 / me.distance
        out[at.enemy_lateral] = enemy.lateral / MAX_SPEED
        out[at.room_in_front] = room(me, east, north) / 100 - 1
        out[at.room_in_rear] = room(me, -east, -north) / 100 - 1
    for index in range(len(out)):
        out[index] = clip(out[index], 1.0)


@kernel
def _gain_in_flight(senses: AnyRecord) -> tuple[float, float]:
    """The energy lead that our flying bullets should bring: as their aims are rated, and by luck alone."""
    waves, expected, lucky = senses.outgoing, 0.0, 0.0
    for number in range(waves.oldest, waves.launched):
        wave = waves.ring[number % MAX_WAVES]
        if wave.live and wave.real:
            gain = rules.bullet_damage(wave.power) + rules.ENERGY_RETURN * wave.power
            expected += gain * wave.chance
            lucky += gain * min(wave.half_width, 1.0)
    return expected / (expected + 15), lucky / (lucky + 8)


@kernel
def _describe_wave(wave: AnyRecord, ticks: float, me: AnyRecord, out: Array) -> None:
    """Fill the `_wave_features`. The spots run from the furthest back within reach to the furthest ahead."""
    urgency, power, offset, threat = 0, 1, 2, 3
    spots = (len(out) - threat) // 2
    visits = threat + spots
    for index in range(len(out)):
        out[index] = 0
    if ticks < 0:
        return
    here = place_factor(wave, me.x, me.y)
    factor_per_pixel = me.direction / (wave.escape * length(me.x - wave.x, me.y - wave.y))
    speed, braking = abs(me.lateral), min(abs(me.lateral) / 2, ticks)
    furthest = _run(speed, ticks, orbit_room(me, 1.0))
    rearmost = (speed - braking) * braking - _run(0.0, ticks - braking, orbit_room(me, -1.0))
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
