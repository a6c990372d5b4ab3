"""A battle: the engine with two equal seats. A seat's driver gets its own tank, and nothing of the other."""

from enum import IntEnum

import numpy as np

from tankq.core.jit import entry, kernel
from tankq.core.rng import RNG, below
from tankq.core.state import AnyRecord, Array, clear, record
from tankq.env.engine.state import World, total_score
from tankq.env.engine.tick import obey_orders, resolve, shuffle, start_round
from tankq.env.opponents.patterns import PATTERNS
from tankq.env.opponents.program import KEPT, PROGRAM
from tankq.env.opponents.rivals import INTENT, STYLE, Movement, run_rival
from tankq.env.opponents.samples import run_sample
from tankq.env.robot.actions import PILOT, RAW_ACTIONS, TACTICAL_ACTIONS, TICKS_PER_STEP, carry_out, choose
from tankq.env.robot.reward import REWARD, collect_reward, outcome
from tankq.env.robot.senses.features import observe
from tankq.env.robot.senses.incoming import watch_enemy_fire
from tankq.env.robot.senses.memory import start_senses
from tankq.env.robot.senses.outgoing import watch_own_waves
from tankq.env.robot.senses.state import MEMORY, SENSES
from tankq.env.robot.senses.tracking import track
from tankq.env.robot.steering import lock_radar

NO_ACTION = -1


class Driver(IntEnum):
    MANUAL = 0  # orders are written from outside before each tick
    SAMPLE = 1
    RIVAL = 2
    POLICY = 3  # actions are chosen from outside
    RANDOM = 4
    FIXED = 5


# `number` says which sample robot, or which fixed action.
SEAT = record(
    driver=int,
    number=int,
    style=STYLE,
    memory=MEMORY,
    kept=KEPT,
    patterns=PATTERNS,
    senses=SENSES,
    pilot=PILOT,
    program=PROGRAM,
    intent=INTENT,
)
# `series` and `number` seed the battle; `round` counts from 1.
BATTLE = record(
    world=World.dtype,
    seats=(SEAT, 2),
    rng=RNG,
    reward=REWARD,
    series=np.uint64,
    number=int,
    round=int,
    max_ticks=int,
)


@entry
def begin_round(battle: AnyRecord) -> None:
    for index in range(2):
        lost = battle.world.over and battle.world.tanks[1 - index].alive
        battle.seats[index].kept.losses += lost
    start_round(battle.world, battle.rng)
    battle.round += 1
    battle.reward.standing = 0.0
    for index in range(2):
        seat, tank = battle.seats[index], battle.world.tanks[index]
        clear(seat.program)
        clear(seat.intent)
        start_senses(seat.senses)
        independent = seat.driver != Driver.SAMPLE
        tank.adjust_gun_for_body = tank.adjust_radar_for_gun = tank.adjust_radar_for_body = independent
        track(seat.senses, tank)


@kernel
def give_orders(seat: AnyRecord, tank: AnyRecord, rng: AnyRecord) -> None:
    if seat.driver == Driver.SAMPLE:
        run_sample(seat.number, seat.program, seat.kept, tank)
    elif seat.driver == Driver.RIVAL:
        lock_radar(seat.senses, tank)
        run_rival(seat, tank, rng)
    elif seat.driver != Driver.MANUAL:
        if seat.driver != Driver.POLICY and tank.time % TICKS_PER_STEP == 0:
            actions = RAW_ACTIONS if seat.pilot.raw else TACTICAL_ACTIONS
            action = below(rng, actions) if seat.driver == Driver.RANDOM else seat.number
            choose(seat.pilot, seat.senses, action)
        lock_radar(seat.senses, tank)
        carry_out(seat.pilot, seat.senses, seat.memory, tank)


@kernel
def sense(seat: AnyRecord, tank: AnyRecord) -> None:
    if seat.driver >= Driver.RIVAL:
        track(seat.senses, tank)
        watch_own_waves(seat.senses, seat.memory)
        dodges = seat.style.movement in (Movement.SURF.value, Movement.STOP_AND_GO.value)
        if seat.driver != Driver.RIVAL or dodges:
            watch_enemy_fire(seat.senses, seat.memory, tank)
        elif tank.scanned:
            seat.senses.enemy_energy = tank.scan.energy


@kernel
def observe_seat(battle: AnyRecord, index: int, observation: Array) -> None:
    seat = battle.seats[index]
    observe(seat.senses, seat.memory, battle.world.tanks[index], observation)


@kernel
def step(
    battle: AnyRecord, action: int, enemy_action: int, ticks: int, observation: Array
) -> tuple[float, bool, bool]:
    """Play some ticks, after changing either seat's action unless it is NO_ACTION.

    Fills in the first seat's observation. Returns its reward, terminated and truncated.
    """
    world = battle.world
    for index in range(2):
        chosen = (action, enemy_action)[index]
        if chosen != NO_ACTION:
            choose(battle.seats[index].pilot, battle.seats[index].senses, chosen)
    end = min(world.time + ticks, battle.max_ticks)
    while world.time < end and not world.over:
        for index in range(2):
            give_orders(battle.seats[index], world.tanks[index], battle.rng)
        obey_orders(world)
        resolve(world, shuffle(world, battle.rng))
        for index in range(2):
            sense(battle.seats[index], world.tanks[index])
    observe_seat(battle, 0, observation)
    reward = collect_reward(battle.reward, world, battle.seats[0].senses)
    return reward, world.over, world.time >= battle.max_ticks and not world.over


@entry
def summary(battle: AnyRecord) -> tuple[int, float, float, int, float]:
    """The first seat's outcome, both scores, the ticks played and the first seat's return."""
    world = battle.world
    scores = total_score(world.scores[0]), total_score(world.scores[1])
    return outcome(world), scores[0], scores[1], int(world.time), float(battle.reward.standing)
