"""The tank battle. Importing this package registers `TankBattle-v0` with Gymnasium."""

from typing import Any

import gymnasium

lazy from tankq.env.engine.state import Event
lazy from tankq.env.gym_env import TankBattle
lazy from tankq.env.robot.designs import trust_design
lazy from tankq.env.robot.designs.design import Design
lazy from tankq.env.robot.sight import Orders, Sight

__all__ = ["Design", "Event", "Orders", "Sight", "TankBattle", "parallel_env", "trust_design"]

# The env makes the checks of Gymnasium's default wrappers itself, at a fraction of their cost.
gymnasium.register(
    "TankBattle-v0",
    entry_point="tankq.env.gym_env:TankBattle",
    vector_entry_point="tankq.env.vector:TankBattles",
    order_enforce=False,
    disable_env_checker=True,
)


def parallel_env(**options: Any) -> Any:
    """A PettingZoo `ParallelEnv` in which the caller plays both tanks. It takes `TankBattle`'s arguments."""
    # Not a lazy import, which `help` on this package would trigger even without PettingZoo.
    from tankq.env.parallel import ParallelBattle

    return ParallelBattle(**options)
