"""A seat's `SENSES`, which last for a round, and its `MEMORY`, which lasts for the battle."""

from enum import IntEnum

import numpy as np

from tankq.core.state import record
from tankq.env.robot.senses.habits import BINS, HABITS, SEGMENTATION_COUNT

HISTORY = 4  # ticks of motion kept: a shot noticed now was aimed two ticks ago
MAX_WAVES = 32


class Aim(IntEnum):
    """Ways to point a gun. The first three follow from the target's motion, the others from its past."""

    HEAD_ON = 0
    LINEAR = 1
    CIRCULAR = 2
    HABIT = 3  # where it has most often been found in this battle, in situations like this one
    RECENT = 4  # where the last few real shots found it, which suits targets that adapt


SIMPLE_AIMS, AIM_COUNT = 3, len(Aim)

# One tank at one tick, as the other sees it. (east, north) is the unit vector along its heading, and
# (out_x, out_y) the one from the other tank to it. `turning` is the sine of its last turn.
# `lateral` is its clockwise speed round the other, and `direction` the sign that speed last had.
MOTION = record(
    x=float,
    y=float,
    east=float,
    north=float,
    velocity=float,
    turning=float,
    acceleration=float,
    bearing=float,
    distance=float,
    out_x=float,
    out_y=float,
    lateral=float,
    advancing=float,
    direction=float,
    since_braking=int,
)

# The circle on which a bullet must lie. A guess factor is an angle from `bearing` as a share of `escape`:
# 1 is as far as the target can get by carrying on, and −1 as far the other way.
WAVE = record(
    x=float,
    y=float,
    time=int,
    power=float,
    speed=float,
    bearing=float,
    escape=float,
    half_width=float,  # of the target, in guess factors
    rows=(int, SEGMENTATION_COUNT),
    aims=(float, AIM_COUNT),  # the guess factor of each Aim
    live=bool,
    real=bool,  # it carries a bullet
    rated=bool,  # its aims are filled in
    passed=bool,
    chance=float,  # of hitting, as rated when it was fired
    threat=(np.float32, BINS),
    visits=(np.float32, BINS),
    recent=(np.float32, BINS),
)
WAVES = record(ring=(WAVE, MAX_WAVES), oldest=int, launched=int)

SENSES = record(
    me=(MOTION, HISTORY),
    enemy=(MOTION, HISTORY),
    time=int,
    found=bool,
    scan_time=int,
    enemy_energy=float,
    enemy_heat=float,
    incoming=WAVES,
    outgoing=WAVES,
    last_wave_time=int,
    aim=int,  # what the gun was last turned for
    aimed_power=float,
    sketch=WAVE,  # scratch space for aiming
    profile=(np.float32, BINS),
)

AVERAGE = record(value=float, count=float)
MEMORY = record(
    enemy_visits=HABITS,
    enemy_recent=HABITS,
    own_visits=HABITS,
    own_recent=HABITS,
    enemy_shots=HABITS,
    aim_ratings=(AVERAGE, AIM_COUNT),  # how often each Aim would have hit
    rated_width=AVERAGE,  # the mean `half_width` of the waves behind those ratings
    enemy_aims=(AVERAGE, AIM_COUNT),  # how often each Aim explains an enemy bullet
    enemy_hit_rate=AVERAGE,
    exposed_width=AVERAGE,  # the mean `half_width` of the enemy's waves
)
