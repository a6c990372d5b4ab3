"""The records of a robot's senses. All robots have `Senses`; the wave records are for those that use them."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from tankq.core.state import Record
from tankq.env.engine.state import Arena
from tankq.env.robot.senses.habits import BINS, SEGMENTATION_COUNT, Habits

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
Profile = Annotated[NDArray[np.float32], BINS]  # a height for each guess factor


class Motion(Record):
    """One tank at one tick, as the other sees it."""

    x: float
    y: float
    east: float  # (east, north) is the unit vector along its heading
    north: float
    velocity: float
    turning: float  # the sine of its last turn
    acceleration: float
    bearing: float
    distance: float
    out_x: float  # (out_x, out_y) is the unit vector from the other tank to it
    out_y: float
    lateral: float  # its clockwise speed round the other
    advancing: float
    direction: float  # the sign that `lateral` last had
    since_braking: int


class Senses(Record):
    """Both tanks in this round."""

    arena: Arena
    me: Annotated[Sequence[Motion], HISTORY]
    enemy: Annotated[Sequence[Motion], HISTORY]
    time: int
    found: bool
    scan_time: int
    energy: float
    drained: bool  # by the inactivity rule, in the last tick
    enemy_energy: float
    enemy_heat: float
    enemy_shot: float  # the power of a shot noticed in the last tick, or 0
    waypoint: int  # of the search for a lost enemy
    corner_x: float  # the search's first corner, from the middle of the field
    corner_y: float


class Wave(Record):
    """The circle on which a bullet must lie.

    A guess factor is an angle from `bearing` as a share of `escape`: 1 is as far as the target can get by
    carrying on, and −1 as far the other way.
    """

    x: float
    y: float
    time: int
    power: float
    speed: float
    bearing: float
    escape: float
    half_width: float  # of the target, in guess factors
    rows: Annotated[NDArray[np.int64], SEGMENTATION_COUNT]
    aims: Annotated[NDArray[np.float64], AIM_COUNT]  # the guess factor of each Aim
    live: bool
    real: bool  # it carries a bullet
    rated: bool  # its aims are filled in
    passed: bool
    chance: float  # of hitting, as rated when it was fired
    threat: Profile
    visits: Profile
    recent: Profile


class Waves(Record):
    ring: Annotated[Sequence[Wave], MAX_WAVES]
    oldest: int
    launched: int


class Average(Record):
    value: float
    count: float


class Outgoing(Record):
    """Our own shots in this round, and where waves have found the enemy in this battle."""

    waves: Waves
    last_wave_time: int
    aim: int  # what the gun was last turned for
    aimed_power: float
    sketch: Wave  # scratch space for aiming
    profile: Profile
    aim_ratings: Annotated[Sequence[Average], AIM_COUNT]  # how often each Aim would have hit
    rated_width: Average  # the mean `half_width` of the waves behind those ratings
    enemy_visits: Habits
    enemy_recent: Habits


class Incoming(Record):
    """The enemy's shots in this round, and where they have gone and found us in this battle."""

    waves: Waves
    enemy_aims: Annotated[Sequence[Average], AIM_COUNT]  # how often each Aim explains an enemy bullet
    enemy_hit_rate: Average
    exposed_width: Average  # the mean `half_width` of the enemy's waves
    own_visits: Habits
    own_recent: Habits
    enemy_shots: Habits
