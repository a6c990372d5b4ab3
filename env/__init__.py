"""The tank battle. Importing this package registers `TankBattle-v0` with Gymnasium."""

from typing import TYPE_CHECKING

import gymnasium

from tankq.core.lazy import lazy_exports

if TYPE_CHECKING:
    from tankq.env.engine.state import Event
    from tankq.env.gym_env import TankBattle
    from tankq.env.parallel import parallel_env
    from tankq.env.robot.designs import trust_design
    from tankq.env.robot.designs.design import Design
    from tankq.env.robot.sight import Orders, Sight

__all__ = ["Design", "Event", "Orders", "Sight", "TankBattle", "parallel_env", "trust_design"]
__getattr__ = lazy_exports(
    __name__,
    Design="robot.designs.design",
    Event="engine.state",
    Orders="robot.sight",
    Sight="robot.sight",
    TankBattle="gym_env",
    parallel_env="parallel",
    trust_design="robot.designs",
)

# The env makes the checks of Gymnasium's default wrappers itself, at a fraction of their cost.
gymnasium.register(
    "TankBattle-v0",
    entry_point="tankq.env.gym_env:TankBattle",
    vector_entry_point="tankq.env.vector:TankBattles",
    order_enforce=False,
    disable_env_checker=True,
)
