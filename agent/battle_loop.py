"""The training loop for the battle, compiled as a whole."""

from tankq.agent.learning import Learner, begin_episode, end_episode, learn
from tankq.core.jit import kernel
from tankq.core.state import Array
from tankq.env.battle import Battle, begin_round, step


@kernel
def learn_rounds(battle: Battle, learner: Learner, observation: Array, stop: int, rounds: int) -> int:
    """Play the first seat and learn, until step `stop` or the end of so many rounds. Returns the outcome."""
    progress, tank = learner.progress, battle.world.tanks[0]
    last_episode = progress.episodes + rounds
    while progress.steps < stop and progress.episodes < last_episode:
        if not progress.in_episode:
            begin_round(battle)
            begin_episode(learner, observation)
        reward, terminated, truncated = step(battle, progress.action, battle.controls[0].ticks)
        learn(learner, reward, observation, terminated)
        if terminated or truncated:
            end_episode(progress, tank.outcome)
    return tank.outcome
