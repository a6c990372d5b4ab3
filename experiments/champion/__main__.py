"""Makes a run the shipped champion: python -m tankq.experiments.champion RUN"""

import sys

import numpy as np

from tankq.agent.agent import Agent
from tankq.agent.policy import Policy
from tankq.experiments.players import CHAMPION_FILE


def recentre(policy: Policy) -> None:
    """Move what a branch's outputs have in common into the value output. That leaves every Q-value as it is.

    Only their sum is trained, so in a long run they drift hundreds apart, and adding them loses precision.
    """
    if policy.settings.q_function == "branches":
        weights = policy.learner.q.net.output_weights
        value, *branches = np.split(weights.astype(float), np.cumsum((1, *policy.problem.branches[:-1])))
        means = [branch.mean(axis=0) for branch in branches]
        centred = (branch - mean for branch, mean in zip(branches, means, strict=True))
        weights[:] = np.vstack([value + sum(means), *centred])


if __name__ == "__main__":
    champion = Agent.load(sys.argv[1])  # with no env, so that the battles in progress are left behind
    recentre(champion)
    champion.save(CHAMPION_FILE)
