"""Training steps per second."""

from typing import Any

import gymnasium

from tankq.agent.agent import Agent
from tankq.experiments.bench.timing import Effort, Samples, rates
from tankq.experiments.runs.defaults import configure
from tankq.experiments.training.loop import Training


def training_steps(
    env_id: str, effort: Effort, settings: dict[str, Any] | None = None, **options: Any
) -> Samples:
    """`settings` are the agent's, and `options` the env's."""
    with gymnasium.make(env_id, **options) as env:
        yield from _steps(Agent(env, **settings or {}), effort)


def default_steps(effort: Effort) -> Samples:
    """As in a bare `tankq train`."""
    with Training(configure({})) as training:
        yield from _steps(training.agent, effort)


def _steps(agent: Agent, effort: Effort) -> Samples:
    def train(steps: int) -> int:
        agent.learn(steps)
        return steps

    agent.learn(2000)  # past the ends of some episodes, which compile too
    yield from rates(train, effort)
