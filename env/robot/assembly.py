"""A robot put together from the built-in blocks. It holds and computes only those that it uses.

Each `if` on a block below is decided when the kernel is compiled.
"""

import functools
import math
from typing import Annotated, NamedTuple, get_type_hints

import numpy as np
from numpy.typing import NDArray

from tankq.core.jit import kernel
from tankq.core.rng import Rng
from tankq.core.state import Array, Record
from tankq.env.engine.state import Tank
from tankq.env.geometry import clip
from tankq.env.robot import actions as built_in
from tankq.env.robot.actions import HeldAction, raw_orders, tactical_orders
from tankq.env.robot.interface import DesignInfo, Robot, Standing
from tankq.env.robot.reward import DEFAULT_WEIGHTS, OWN_WEIGHTS, Weights, worth, worth_in_flight
from tankq.env.robot.senses import features as blocks
from tankq.env.robot.senses.features import describe_angles, describe_gun, describe_motion, describe_threat
from tankq.env.robot.senses.incoming import prime_incoming, start_incoming, watch_enemy_fire
from tankq.env.robot.senses.outgoing import prime_outgoing, send_wave, start_outgoing, watch_own_waves
from tankq.env.robot.senses.state import Incoming, Outgoing, Senses
from tankq.env.robot.senses.tracking import my_motion, start_senses, track
from tankq.env.robot.sight import Notes, start_notes, take_notes
from tankq.env.robot.steering import lock_radar, search

TICKS_PER_STEP = 4


class ActionSet(NamedTuple):
    branches: dict[str, tuple[str, ...]]
    features: tuple[str, ...]  # that go with it, unless others are chosen


ACTION_SETS = {
    "tactical": ActionSet(built_in.TACTICAL_BRANCHES, blocks.FEATURES),
    "raw": ActionSet(built_in.RAW_BRANCHES, blocks.ALL_FEATURES),
}


class State(Record):
    """All that such a robot can hold. Its own record leaves out the last three unless it uses them."""

    senses: Senses
    held: HeldAction
    weights: Weights
    earned: float  # in this round
    values: Annotated[NDArray[np.float32], len(blocks.ALL_FEATURES)]
    notes: Notes
    outgoing: Outgoing
    incoming: Incoming


@functools.cache
def _state_without(*unused: str) -> type[Record]:
    hints = get_type_hints(State, include_extras=True)
    return type("State", (Record,), {"__annotations__": {n: h for n, h in hints.items() if n not in unused}})


@functools.cache
def assemble(
    features: tuple[str, ...],
    actions: str | None,
    ticks: int = TICKS_PER_STEP,
    own_reward: bool = False,
    has_notes: bool = False,
) -> Robot:
    """With no `actions` it only completes the orders given before it. `has_notes` prepares for a `Sight`."""
    places = np.array([blocks.ALL_FEATURES.index(name) for name in features], np.uint64)
    has_motion, has_angles, has_gun, has_threat = (
        not set(features).isdisjoint(block)
        for block in (
            blocks.MOTION_FEATURES,
            blocks.ANGLE_FEATURES,
            blocks.GUN_FEATURES,
            blocks.THREAT_FEATURES,
        )
    )
    is_tactical, is_raw, rates_aims = actions == "tactical", actions == "raw", actions != "raw"
    values_bullets = actions is not None and not own_reward
    has_outgoing, has_incoming = has_gun or is_tactical or values_bullets, has_threat or values_bullets

    def start_battle(state: State, generator: np.random.Generator) -> None:
        if has_outgoing:
            prime_outgoing(state.outgoing)
        if has_incoming:
            prime_incoming(state.incoming)

    @kernel
    def start_round(state: State, tank: Tank) -> None:
        state.earned = 0.0
        start_senses(state.senses, tank)
        if has_notes:
            start_notes(state.notes, state.senses, tank)
        if has_outgoing:
            start_outgoing(state.outgoing)
        if has_incoming:
            start_incoming(state.incoming)

    @kernel
    def sense(state: State, tank: Tank) -> None:
        track(state.senses, tank)
        if has_notes:
            take_notes(state.notes, state.senses, tank, state.held.action, ticks)
        if has_outgoing:
            watch_own_waves(state.senses, state.outgoing)
        if has_incoming:
            watch_enemy_fire(state.senses, state.incoming, tank)

    @kernel
    def observe(state: State, tank: Tank, out: Array) -> None:
        if has_motion:
            describe_motion(state.senses, tank, state.values)
        if has_angles:
            describe_angles(state.senses, tank, state.values)
        if has_gun:
            describe_gun(state.senses, state.outgoing, state.values)
        if has_threat:
            describe_threat(state.senses, state.incoming, state.values)
        for index in range(len(places)):
            out[index] = clip(state.values[places[index]], 1.0)

    @kernel
    def give_orders(state: State, tank: Tank, rng: Rng) -> None:
        if math.isnan(tank.orders.turn_radar):
            lock_radar(state.senses, tank)
        if state.senses.found:
            if is_tactical:
                tactical_orders(state.held, state.senses, state.outgoing, tank)
            if is_raw:
                raw_orders(state.held.action, tank)
            if has_outgoing:
                send_wave(state.senses, state.outgoing, tank, rates_aims)
        search(state.senses, tank)

    @kernel
    def reward(state: State, tank: Tank, standing: Standing) -> float:
        earned = worth(state.weights, standing)
        if values_bullets:  # noqa: SIM102  (numba decides this test only if it stands alone)
            if not standing.over:
                earned += worth_in_flight(state.weights, state.outgoing.waves, state.incoming.waves)
        before, state.earned = state.earned, earned
        return earned - before

    parts = {"notes": has_notes, "outgoing": has_outgoing, "incoming": has_incoming}
    record = _state_without(*(name for name, used in parts.items() if not used))
    ranges = blocks.ranges_of(features)
    info = (
        DesignInfo(actions, ticks, features, ACTION_SETS[actions].branches, (), ranges) if actions else None
    )
    weights = OWN_WEIGHTS if own_reward else DEFAULT_WEIGHTS
    return Robot(
        record, give_orders, start_battle, start_round, sense, info, observe, _begin, reward, weights
    )


@kernel
def _begin(state: State, tank: Tank, action: int) -> None:
    state.held.action, state.held.ahead = action, my_motion(state.senses).direction


TACTICAL, RAW = (assemble(ACTION_SETS[name].features, name) for name in ("tactical", "raw"))
