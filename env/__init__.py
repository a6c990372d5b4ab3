"""The tank battle. Importing this package registers `TankBattle-v0` with Gymnasium."""

from typing import TYPE_CHECKING

import gymnasium

from tankq.core.lazy import lazy_exports

if TYPE_CHECKING:
    from tankq.env.engine.state import Event
    from tankq.env.gym_env import TankBattle
    from tankq.env.robot.python_robots import Orders, Sight

__all__ = ["Event", "Orders", "Sight", "TankBattle"]
__getattr__ = lazy_exports(
    __name__,
    Event="engine.state",
    Orders="robot.python_robots",
    Sight="robot.python_robots",
    TankBattle="gym_env",
)

# The env makes the checks of Gymnasium's default wrappers itself, at a fraction of their cost.
gymnasium.register(
    "TankBattle-v0",
    entry_point="tankq.env.gym_env:TankBattle",
    vector_entry_point="tankq.env.vector:TankBattles",
    order_enforce=False,
    disable_env_checker=True,
)
