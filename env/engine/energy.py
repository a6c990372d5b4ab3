"""Gaining and losing energy, and the inactivity rule."""

from tankq.core.jit import kernel
from tankq.env.engine.state import Tank, World
from tankq.env.rules import ENERGY_FLOOR, INACTIVITY_DRAIN, INACTIVITY_ENERGY


@kernel
def set_energy(tank: Tank, energy: float, floor: float) -> None:
    """Below the floor a tank is disabled: it has no energy and stops driving."""
    tank.energy = energy
    if energy < floor:
        tank.energy = tank.distance_remaining = tank.turn_remaining = 0.0


@kernel
def lose_energy(world: World, tank: Tank, amount: float) -> None:
    """A loss by firing, a bullet or a ram, which counts as activity."""
    energy = tank.energy - amount
    world.recent_loss += tank.energy - energy
    while world.recent_loss >= INACTIVITY_ENERGY:
        world.recent_loss -= INACTIVITY_ENERGY
        world.quiet_ticks = 0
    set_energy(tank, energy, ENERGY_FLOOR)


@kernel
def drain(tank: Tank) -> None:
    if tank.energy == 0:
        tank.alive = False
    else:
        set_energy(tank, tank.energy - INACTIVITY_DRAIN, INACTIVITY_DRAIN)
