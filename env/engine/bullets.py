"""Firing, and what bullets hit."""

import math

from tankq.core.jit import kernel
from tankq.env import rules
from tankq.env.engine.energy import lose_energy, set_energy
from tankq.env.engine.state import Body, Bullet, Event, TankEvent, World, add_event
from tankq.env.geometry import clamp, relative, segment_meets_square

_NEAR = 40.0  # in one tick, a bullet can reach no bullet and no box centre further off than this


@kernel
def fire(world: World, owner: int) -> None:
    tank = world.tanks[owner]
    if math.isnan(tank.orders.fire) or tank.gun_heat > 0 or tank.energy == 0:
        return
    power = min(tank.energy, clamp(tank.orders.fire, rules.MIN_POWER, rules.MAX_POWER))
    lose_energy(world, tank, power)
    tank.gun_heat = rules.firing_heat(power)

    bullet = world.bullets[world.flying[world.bullet_count]]
    bullet.id, bullet.owner, bullet.power, bullet.live = world.shots_fired, owner, power, True
    bullet.heading = tank.gun_heading if math.isnan(tank.orders.fire_heading) else tank.orders.fire_heading
    bullet.x = bullet.last_x = tank.x
    bullet.y = bullet.last_y = tank.y
    bullet.step_x = rules.bullet_speed(power) * math.sin(bullet.heading)
    bullet.step_y = rules.bullet_speed(power) * math.cos(bullet.heading)
    bullet.contested = False
    for place in range(world.bullet_count):
        other = world.bullets[world.flying[place]]
        if other.owner != owner and _may_meet(bullet, other):
            bullet.contested = other.contested = True
    world.bullet_count += 1
    world.shots_fired += 1


@kernel
def _may_meet(a: Bullet, b: Bullet) -> bool:
    """Whether they come to where their lines cross within three ticks of each other, or share a line."""
    cross = a.step_x * b.step_y - a.step_y * b.step_x
    lag = (b.x - a.x) * (b.step_y - a.step_y) - (b.y - a.y) * (b.step_x - a.step_x)  # in ticks, times `cross`
    return abs(lag) <= 3 * abs(cross) + 1e-3


@kernel
def order_matters(world: World) -> bool:
    """Whether more than one bullet might hit a tank or a bullet in this tick."""
    one_might = False
    for place in range(world.bullet_count):
        bullet = world.bullets[world.flying[place]]
        box = world.bodies[1 - bullet.owner]
        if bullet.contested or _is_near(bullet.x - box.box_x, bullet.y - box.box_y):
            if one_might:
                return True
            one_might = True
    return False


@kernel
def fly_bullets(world: World) -> None:
    all_live = True
    for place in range(world.bullet_count):
        bullet = world.bullets[world.flying[place]]
        if bullet.live:
            _fly(world, bullet)
        all_live &= bullet.live
    if not all_live:
        _remove_spent(world)


@kernel
def _remove_spent(world: World) -> None:
    for place in range(world.bullet_count - 1, -1, -1):
        if not world.bullets[world.flying[place]].live:
            world.bullet_count -= 1
            last = world.bullet_count
            world.flying[place], world.flying[last] = world.flying[last], world.flying[place]


@kernel
def _fly(world: World, bullet: Bullet) -> None:
    bullet.last_x, bullet.last_y = bullet.x, bullet.y
    bullet.x += bullet.step_x
    bullet.y += bullet.step_y
    edge, arena, box = rules.BULLET_RADIUS, world.arena, world.bodies[1 - bullet.owner]
    if not (edge < bullet.x < arena.width - edge and edge < bullet.y < arena.height - edge):
        _end(world, bullet, Event.BULLET_MISSED)
    elif _reaches(bullet, box) and world.tanks[1 - bullet.owner].alive:
        _hit_tank(world, bullet)
    elif bullet.contested:
        for place in range(world.bullet_count):
            other = world.bullets[world.flying[place]]
            near = _is_near(other.x - bullet.x, other.y - bullet.y)
            if near and other.owner != bullet.owner and other.live and _paths_cross(bullet, other):
                _meet(world, bullet, other)
                _meet(world, other, bullet)
                break


@kernel
def _is_near(dx: float, dy: float) -> bool:
    return max(abs(dx), abs(dy)) < _NEAR


@kernel
def _reaches(bullet: Bullet, box: Body) -> bool:
    x, y = bullet.last_x - box.box_x, bullet.last_y - box.box_y
    return _is_near(x, y) and segment_meets_square(x, y, bullet.step_x, bullet.step_y, rules.HALF_TANK)


@kernel
def _end(world: World, bullet: Bullet, kind: Event) -> TankEvent:
    bullet.live = False
    event = add_event(world.tanks[bullet.owner], kind)
    event.power, event.x, event.y = bullet.power, bullet.x, bullet.y
    return event


@kernel
def _meet(world: World, bullet: Bullet, other: Bullet) -> None:
    event = _end(world, bullet, Event.BULLET_HIT_BULLET)
    event.heading, event.enemy_power = other.heading, other.power


@kernel
def _hit_tank(world: World, bullet: Bullet) -> None:
    owner = world.tanks[bullet.owner]
    victim = world.tanks[1 - bullet.owner]
    score = world.scores[bullet.owner]
    damage = rules.bullet_damage(bullet.power)
    score.bullet_damage += min(damage, victim.energy)
    score.dealt += min(damage, victim.energy)
    lose_energy(world, victim, damage)
    if victim.energy == 0:
        victim.alive = False
        score.bullet_kill += rules.BULLET_KILL_SHARE * score.dealt
    set_energy(owner, owner.energy + rules.ENERGY_RETURN * bullet.power, rules.ENERGY_FLOOR)

    _end(world, bullet, Event.BULLET_HIT).energy = victim.energy
    event = add_event(victim, Event.HIT_BY_BULLET)
    event.power = event.enemy_power = bullet.power
    event.heading, event.x, event.y = bullet.heading, bullet.x, bullet.y
    event.bearing = relative(bullet.heading + math.pi - victim.heading)


@kernel
def _paths_cross(a: Bullet, b: Bullet) -> bool:
    """Without tolerance, as in Robocode: for collinear paths, rounding decides."""
    ax, ay, bx, by = a.x - a.last_x, a.y - a.last_y, b.x - b.last_x, b.y - b.last_y
    gap_x, gap_y = b.last_x - a.last_x, b.last_y - a.last_y
    cross = ax * by - ay * bx
    return bool(
        cross != 0
        and 0 <= (gap_x * by - gap_y * bx) / cross <= 1
        and 0 <= (gap_x * ay - gap_y * ax) / cross <= 1
    )
