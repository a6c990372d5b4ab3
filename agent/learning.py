"""Q-learning and SARSA, a step at a time. Every training loop is `begin_episode`, then `learn` to the end."""

from typing import NamedTuple

import numpy as np

from tankq.agent.problem import Problem
from tankq.agent.q_function import QFunction, copy_weights, evaluate, improve, new_q_function, without_traces
from tankq.agent.settings import Settings
from tankq.core.errors import TankqError
from tankq.core.jit import entry, kernel
from tankq.core.rng import RNG, below, seed_from, uniform
from tankq.core.state import AnyRecord, Array, copy_into, new_untyped, record

MAX_REPLAY_NUMBERS = 400_000_000

PLAN = record(
    sarsa=bool,
    gamma=float,
    epsilon=float,
    final_epsilon=float,
    learning_rate=float,
    final_rate_share=float,
    decay_steps=int,
    reward_scale=float,
    replay_updates=int,
    target_every=int,
)
# Sums since they were last reset, for the learning curves.
TALLY = record(steps=int, td_error=float, episodes=int, wins=int, returns=float)
PROGRESS = record(
    rng=RNG,
    steps=int,
    episodes=int,
    in_episode=bool,
    action=int,
    cut_traces=bool,
    episode_return=float,
    tally=TALLY,
)
TRANSITION = record(action=int, reward=float, next_action=int, terminated=bool)


class Replay(NamedTuple):
    """A ring of the last transitions."""

    q: QFunction
    transitions: Array
    observations: Array
    next_observations: Array


class Learner(NamedTuple):
    plan: AnyRecord
    progress: AnyRecord
    q: QFunction
    observation: Array  # in which `progress.action` was chosen
    target: QFunction | None  # code for a part that is None is never compiled
    replay: Replay | None


def new_learner(settings: Settings, problem: Problem, seed: int) -> Learner:
    plan, progress, q = new_untyped(PLAN), new_untyped(PROGRESS), new_q_function(settings, problem, seed)
    for name in PLAN.names or ():
        plan[name] = settings.algorithm == "sarsa" if name == "sarsa" else getattr(settings, name)
    seed_from(progress.rng, np.random.default_rng([seed, 1]))
    target, replay = new_q_function(settings, problem, seed) if settings.target_every else None, None
    if settings.replay:
        shape = 2, settings.replay, problem.observation_size
        if np.prod(shape) > MAX_REPLAY_NUMBERS:
            raise TankqError(f"A replay of {settings.replay:,} such observations is too large: lower replay.")
        transitions = np.zeros(settings.replay, TRANSITION)
        replay = Replay(without_traces(q), transitions, *np.zeros(shape, np.float32))
    return Learner(plan, progress, q, np.zeros(problem.observation_size, np.float32), target, replay)


@kernel
def scheduled(plan: AnyRecord, steps: int) -> tuple[float, float]:
    """ε and the learning rate after this many steps."""
    done = min(steps / plan.decay_steps, 1.0)
    epsilon = plan.epsilon + done * min(plan.final_epsilon - plan.epsilon, 0.0)
    return epsilon, plan.learning_rate * (1 + done * (plan.final_rate_share - 1))


@kernel
def epsilon_greedy(rng: AnyRecord, epsilon: float, best: int, actions: int) -> int:
    return below(rng, actions) if uniform(rng) < epsilon else best


@entry
def begin_episode(learner: Learner, observation: Array) -> int:
    """Choose the first action."""
    progress, q = learner.progress, learner.q
    epsilon, _ = scheduled(learner.plan, progress.steps)
    progress.action = epsilon_greedy(progress.rng, epsilon, evaluate(q, observation), len(q.values))
    progress.in_episode = progress.cut_traces = True
    progress.episode_return = 0.0
    copy_into(learner.observation, observation)
    return int(progress.action)


@entry
def learn(learner: Learner, reward: float, observation: Array, terminated: bool) -> int:
    """Learn from what the last action led to, and choose the next. A truncated episode still bootstraps."""
    plan, progress, q = learner.plan, learner.progress, learner.q
    epsilon, rate = scheduled(plan, progress.steps)
    best = evaluate(q, observation)
    next_action = epsilon_greedy(progress.rng, epsilon, best, len(q.values))

    future = 0.0 if terminated else _future_value(plan, q, learner.target, observation, best, next_action)
    target = plan.reward_scale * reward + plan.gamma * future
    td_error = improve(q, learner.observation, progress.action, target, rate, progress.cut_traces)
    _rehearse(learner, learner.replay, reward, observation, next_action, terminated, rate)

    # What follows an exploring action is not the greedy policy's doing, so Q-learning passes none of it back.
    progress.cut_traces = next_action != best and not plan.sarsa
    progress.action = next_action
    copy_into(learner.observation, observation)
    progress.steps += 1
    progress.episode_return += reward
    progress.tally.steps += 1
    progress.tally.td_error += abs(td_error)
    _refresh(q, learner.target, plan, progress.steps)
    return next_action


@kernel
def _future_value(
    plan: AnyRecord, q: QFunction, target: QFunction | None, observation: Array, best: int, taken: int
) -> float:
    """The next state's value, after `q` has evaluated it."""
    if target is not None:
        best = evaluate(target, observation)
        return float(target.values[taken if plan.sarsa else best])
    return float(q.values[taken if plan.sarsa else best])


@kernel
def _refresh(q: QFunction, target: QFunction | None, plan: AnyRecord, steps: int) -> None:
    if target is not None:  # noqa: SIM102  (numba drops this branch only if the test stands alone)
        if steps % plan.target_every == 0:
            copy_weights(q, target)


@kernel
def _rehearse(
    learner: Learner,
    replay: Replay | None,
    reward: float,
    observation: Array,
    next_action: int,
    terminated: bool,
    rate: float,
) -> None:
    """Keep the latest transition, and learn again from a few kept ones."""
    if replay is not None:
        plan, progress = learner.plan, learner.progress
        slot = progress.steps % len(replay.transitions)
        latest = replay.transitions[slot]
        latest.action, latest.reward = progress.action, reward
        latest.next_action, latest.terminated = next_action, terminated
        copy_into(replay.observations[slot], learner.observation)
        copy_into(replay.next_observations[slot], observation)
        for _ in range(plan.replay_updates):
            slot = below(progress.rng, min(progress.steps + 1, len(replay.transitions)))
            old, after = replay.transitions[slot], replay.next_observations[slot]
            best = evaluate(replay.q, after)
            future = _future_value(plan, replay.q, learner.target, after, best, old.next_action)
            target = plan.reward_scale * old.reward + (0.0 if old.terminated else plan.gamma * future)
            improve(replay.q, replay.observations[slot], old.action, target, rate, True)
