"""The compiled loop over a round of the battle."""

from tankq.agent.learning import Learner, learn
from tankq.core.jit import entry
from tankq.core.state import Array
from tankq.env.battle import Battle, step


@entry
def learn_round(battle: Battle, learner: Learner, observation: Array, stop: int) -> bool:
    """Play the first seat and learn until the round ends (True), or until step `stop`."""
    action = learner.progress.action
    while learner.progress.steps < stop:
        reward, terminated, truncated = step(battle, action, battle.controls[0].ticks)
        action = learn(learner, reward, observation, terminated)
        if terminated or truncated:
            return True
    return False
