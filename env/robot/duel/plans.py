"""The records of wave surfing: the enemy's next waves, and the plans for meeting the first of them."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from tankq.core.jit import kernel
from tankq.core.state import Record
from tankq.env.robot.duel.orbit import POINTS, Orbit, PerPoint
from tankq.env.robot.duel.shooter import Shooter, get_shot
from tankq.env.robot.duel.waves import Shot

TICKS = 4  # between one set of plans and the next, and for which an action is held
SURFED_WAVES = 3
MOVES = 5  # that the Q-function chooses among
MAX_SWITCHES = 16  # the times at which a plan may change its throttle
MAX_PLANS = 3 * (2 * MAX_SWITCHES + 1)  # each throttle changes to one of two others, or is kept


class Plan(Record):
    """Drive one way along the orbit or brake, and then change to one of the other two."""

    first_throttle: float  # 1 drives clockwise, −1 anticlockwise, and 0 brakes
    switch_time: int
    second_throttle: float
    end_time: float  # when the first wave breaks
    travel: float  # how far clockwise the tank has come by then
    speed: float
    low: float  # from `low` to `high` are the guess factors that it then covers
    high: float
    hit_chance: float  # by the first wave
    goal: int  # the safest point that it can go on to for the second wave
    danger: float


class SurfedWave(Record):
    shot: int  # its number
    due: float  # in ticks from now
    weight: float  # of its danger, as a share of the first wave's
    # For a tank that stands at each point. The first wave leaves these out, as each plan has its own.
    lows: PerPoint
    highs: PerPoint
    hit_chances: PerPoint


class Surfing(Record):
    time: int  # at which the plans were made
    orbit: Orbit
    waves: Annotated[Sequence[SurfedWave], SURFED_WAVES]  # soonest first
    wave_count: int
    first_wave_due: PerPoint  # in ticks from now
    distance_danger: PerPoint  # of being so near the enemy
    later_danger: PerPoint  # of being there for the second wave, with the third wave and the distance
    third_wave_goals: Annotated[NDArray[np.int64], POINTS]  # the safest point to go on to from there
    plans: Annotated[Sequence[Plan], MAX_PLANS]
    plan_count: int
    moves: Annotated[NDArray[np.int64], MOVES]  # the plan that each move stands for, in clockwise order
    safest: int  # of all the plans
    least_danger: float


@kernel
def surfed_shot(surfing: Surfing, theirs: Shooter, rank: int) -> Shot:
    """The enemy's shot that arrives first if `rank` is 0, second if it is 1, and so on."""
    return get_shot(theirs.waves, surfing.waves[rank].shot)
