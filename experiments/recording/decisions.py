"""What the window shows of an agent's choice and of its update, on any env."""

import math

from tankq.agent.agent import Agent
from tankq.agent.inputs import branches_of, features_of
from tankq.agent.policy import Policy
from tankq.agent.reports import Update
from tankq.core.state import Array
from tankq.env.view.decision import Decision, Input
from tankq.env.view.drawing import with_minus_sign
from tankq.env.view.update import Term


def decision_of(policy: Policy, observation: Array, action: int, values: Array) -> Decision:
    """The observation is a flat one, and actions count from 0."""
    inputs = [Input(one.name, one.read(observation[None]).item(), *one.bounds) for one in features_of(policy)]
    return Decision(branches_of(policy), action, values, inputs)


def terms_of(agent: Agent, update: Update) -> list[Term]:
    """The update as a sum that can be checked line by line."""
    settings = agent.settings
    reward = settings.reward_scale * update.reward
    scaled = "" if settings.reward_scale == 1 else f", times {settings.reward_scale:g}"
    future = "Q(s′, a′)" if settings.algorithm == "sarsa" else "max Q(s′)"
    ahead = (
        "nothing: the episode is over"
        if update.ended and _shown_alike(update.target, reward)
        else f"what lies ahead, with γ = {settings.gamma:g}"
    )
    rescaled = not _shown_alike(update.q_before, update.values_before[update.action])
    before = "once the scales were measured again" if rescaled else "its value before the update"
    clipped = not _shown_alike(update.td_error, update.target - update.q_before)
    surprise = "with the target cut to the outputs' range" if clipped else "the surprise"
    cause = "this and the replay" if settings.replay else "the update"
    change = with_minus_sign(f"{update.q_after - update.q_before:+z.3g}")
    return [
        Term("r", f"the reward{scaled}", reward),
        Term(f"+ γ {future}", ahead, update.target - reward),
        Term("target", "what Q(s, a) is moved towards", update.target, result=True),
        Term("− Q(s, a)", before, update.q_before),
        Term("TD error", surprise, update.td_error, result=True),
        Term("Q(s, a) after", f"{cause} changed it by {change}", update.q_after, result=True),
    ]


def _shown_alike(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=1e-4, abs_tol=1e-4)
