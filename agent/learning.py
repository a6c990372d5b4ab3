"""Q-learning and SARSA. An episode is `begin_episode`, `learn` at each step, `end_episode`."""

import math
from typing import NamedTuple

import numpy as np

from tankq.agent.problem import Problem
from tankq.agent.q_function import (
    QFunction,
    best_allowed,
    blend_weights,
    fill_values,
    improve,
    in_units_of,
    new_q_function,
    weights_of,
)
from tankq.agent.q_network import centre
from tankq.agent.q_table import average_entry
from tankq.agent.replay import Replay, new_replay, remember_choice, remember_outcome
from tankq.agent.settings import Settings
from tankq.agent.units import Spread, measure_observation, measure_reward, new_spread, recall_spread
from tankq.core.jit import kernel
from tankq.core.rng import Rng, below, seed_from, uniform
from tankq.core.state import Array, Record, copy_into, new

SAMPLES_AVERAGED = 500  # the weights join their average about this often within its window
# The most steps that inherited weights count for in the average, and the visits that a table's entries do.
HEAD_START, ENTRY_HEAD_START = 2_000_000, 1000


class Hyperparameters(Record):
    """The settings, as kernels read them."""

    sarsa: bool
    gamma: float
    epsilon: float
    final_epsilon: float
    hold: int
    mean_hold: float  # the steps for which a random action is repeated, on average
    learning_rate: float
    final_rate_share: float
    half_life: int
    decay_steps: int
    averaging: float
    reward_scale: float
    normalise: bool
    replay_updates: int
    replay_steps: int
    target_every: int


class Tally(Record):
    """Sums over many steps, for their means."""

    steps: int
    td_error: float
    episodes: int
    wins: int
    returns: float


class Progress(Record):
    """All that changes as an agent learns, but for the arrays."""

    rng: Rng
    steps: int
    episodes: int
    earlier_steps: int  # those behind the weights that it started from
    in_episode: bool
    episode_return: float
    action: int
    explored: bool  # the action is not the best one
    held: int  # the steps for which it is still to be repeated
    cut_traces: bool
    next_average: int
    reward: float  # these three are of the last update
    target: float
    td_error: float
    tally: Tally  # the sums over all steps
    reported: Tally  # and what they were when the statistics were last cleared


class Learner(NamedTuple):
    params: Hyperparameters
    progress: Progress
    q: QFunction
    average: QFunction  # what plays: `q` itself, if there is no averaging
    observation: Array  # in which `progress.action` was chosen
    allowed: Array  # the actions open in the observation that is handed over next
    spread: Spread
    target: QFunction | None  # code for a part that is None is never compiled
    replay: Replay | None


def new_learner(settings: Settings, problem: Problem, seed: int) -> Learner:
    params, progress, q = new(Hyperparameters), new(Progress), new_q_function(settings, problem, seed)
    derived = {
        "sarsa": settings.algorithm == "sarsa",
        "mean_hold": np.sum(1 / np.arange(1, settings.hold + 1)),
    }
    for name in Hyperparameters.dtype.names or ():
        setattr(params, name, derived[name] if name in derived else getattr(settings, name))
    params.normalise = settings.normalise and settings.q_function != "table"
    average = q
    if settings.averaging:
        average = new_q_function(settings, problem, seed)
        average = average._replace(table=average.table._replace(visits=q.table.visits))
    seed_from(progress.rng, np.random.default_rng([seed, 1]))
    return Learner(
        params,
        progress,
        q,
        average,
        np.zeros(problem.observation_size, np.float32),
        np.ones(len(q.values), bool),
        new_spread(len(q.network.places) if params.normalise else 0),
        in_units_of(q, new_q_function(settings, problem, seed)) if settings.target_every else None,
        new_replay(q, settings.replay, problem.observation_size) if settings.replay else None,
    )


def adopt_weights(learner: Learner, source: QFunction) -> None:
    """Learn on from these weights, and from the units that they were learned in."""
    for q in filter(None, (learner.q, learner.average, learner.target)):
        for name, array in weights_of(q).items():
            array[...] = weights_of(source)[name]
    recall_spread(learner.q, learner.spread, learner.progress.earlier_steps + learner.progress.steps)


@kernel
def scheduled(params: Hyperparameters, progress: Progress) -> tuple[float, float]:
    """ε and the learning rate for the next step."""
    if params.decay_steps:
        left = max(1 - progress.steps / params.decay_steps, 0.0)
        rate_share = params.final_rate_share + left * (1 - params.final_rate_share)
    else:
        left = params.half_life / (params.half_life + progress.earlier_steps + progress.steps)
        rate_share = max(math.sqrt(left), params.final_rate_share)
    final_epsilon = min(params.final_epsilon, params.epsilon)
    return final_epsilon + left * (params.epsilon - final_epsilon), rate_share * params.learning_rate


@kernel
def begin_episode(learner: Learner, observation: Array) -> int:
    """Choose the first action."""
    progress = learner.progress
    progress.held, progress.episode_return = 0, 0.0
    _choose(learner, observation, scheduled(learner.params, progress)[0])
    remember_choice(learner.replay, observation, learner.allowed, progress.action, progress.explored)
    progress.in_episode = progress.cut_traces = True
    copy_into(learner.observation, observation)
    return progress.action


@kernel
def learn(learner: Learner, reward: float, observation: Array, terminated: bool) -> int:
    """Learn from what the last action led to, and choose the next. A truncated episode still bootstraps."""
    params, progress, q = learner.params, learner.progress, learner.q
    epsilon, rate = scheduled(params, progress)
    if params.normalise:
        measure_reward(q, learner.spread.counts, reward)
    action = progress.action
    best = _choose(learner, observation, epsilon)

    target = params.reward_scale * reward / q.unit[0]
    if not terminated:
        target += params.gamma * _value(
            q, learner.target, observation, progress.action if params.sarsa else best
        )
    td_error = improve(q, learner.observation, action, target, rate, progress.cut_traces)

    remember_outcome(learner.replay, reward, terminated)
    remember_choice(learner.replay, observation, learner.allowed, progress.action, progress.explored)
    _learn_from_replay(learner, learner.replay, rate)

    # What follows an exploring action is not the greedy policy's doing, so Q-learning passes none of it back.
    progress.cut_traces = progress.explored and not params.sarsa
    _count_step(progress, reward, target * q.unit[0], td_error * q.unit[0])
    _update_target(learner, learner.target)
    if params.averaging:
        _update_average(learner, action)
    copy_into(learner.observation, observation)
    return progress.action


@kernel
def end_episode(progress: Progress, outcome: int) -> None:
    progress.in_episode = False
    progress.episodes += 1
    progress.tally.episodes += 1
    progress.tally.wins += outcome == 1
    progress.tally.returns += progress.episode_return


@kernel
def _choose(learner: Learner, observation: Array, epsilon: float) -> int:
    """Set the next action ε-greedily, and return the best one."""
    params, progress, allowed = learner.params, learner.progress, learner.allowed
    if params.normalise:
        measure_observation(learner.q, learner.spread, observation)
    best = best_allowed(learner.q, observation, allowed)
    # Random actions that are held must begin less often, to fill the share ε of all steps.
    chance = epsilon / (epsilon + (1 - epsilon) * params.mean_hold)
    if progress.held and allowed[progress.action]:
        progress.held -= 1
    elif uniform(progress.rng) < chance:
        progress.action = below(progress.rng, len(allowed))
        while allowed[best] and not allowed[progress.action]:
            progress.action = below(progress.rng, len(allowed))
        if params.hold > 1:
            progress.held = int(min(1 / (1 - uniform(progress.rng)), params.hold)) - 1
    else:
        progress.action, progress.held = best, 0
    progress.explored = progress.action != best
    return best


@kernel
def _value(q: QFunction, target: QFunction | None, observation: Array, action: int) -> float:
    """Q(s′, a′) to bootstrap from, after `q` has evaluated s′. With a target, this is double Q-learning."""
    if target is not None:
        fill_values(target, observation)
        return float(target.values[action])
    return float(q.values[action])


@kernel
def _learn_from_replay(learner: Learner, replay: Replay | None, rate: float) -> None:
    """Update on past steps drawn at random, each towards its n-step return."""
    if replay is not None:
        params, rng, q, steps = learner.params, learner.progress.rng, replay.q, replay.steps
        for _ in range(params.replay_updates):
            first = below(rng, replay.ring.filled)
            while not steps[first].complete:
                first = below(rng, replay.ring.filled)
            slot, target, discount = first, 0.0, 1.0
            for _ in range(params.replay_steps):
                target += discount * params.reward_scale * steps[slot].reward / q.unit[0]
                discount *= 0.0 if steps[slot].terminated else params.gamma
                slot = (slot + 1) % len(steps)
                if not steps[slot].complete or (steps[slot].explored and not params.sarsa):
                    break
            if discount:
                best = best_allowed(q, replay.observations[slot], replay.allowed[slot])
                action = steps[slot].action if params.sarsa else best
                target += discount * _value(q, learner.target, replay.observations[slot], action)
            improve(q, replay.observations[first], steps[first].action, target, rate, True)


@kernel
def _count_step(progress: Progress, reward: float, target: float, td_error: float) -> None:
    progress.reward, progress.target, progress.td_error = reward, target, td_error
    progress.steps += 1
    progress.episode_return += reward
    progress.tally.steps += 1
    progress.tally.td_error += abs(td_error)


@kernel
def _update_target(learner: Learner, target: QFunction | None) -> None:
    if target is not None:  # noqa: SIM102  (numba drops this branch only if the test stands alone)
        if learner.progress.steps % learner.params.target_every == 0:
            blend_weights(target, learner.q, 1.0)


@kernel
def _update_average(learner: Learner, action: int) -> None:
    """Blend the latest weights into those that play. The window grows with the run, and so do the gaps."""
    params, progress, table = learner.params, learner.progress, learner.q.table
    if len(table.values):
        head_start = ENTRY_HEAD_START if progress.earlier_steps else 0
        average_entry(learner.average.table, table, learner.observation, action, params.averaging, head_start)
    elif progress.steps >= progress.next_average:
        window = params.averaging * (progress.steps + min(progress.earlier_steps, HEAD_START))
        gap = int(window / SAMPLES_AVERAGED) + 1
        centre(learner.q.network)
        blend_weights(learner.average, learner.q, min(gap / window, 1.0))
        progress.next_average = progress.steps + gap
