"""What users' code is given and returns: a `Sight` and `Orders`. Angles are radians."""

from dataclasses import dataclass
from typing import NamedTuple

from tankq.core.jit import kernel
from tankq.core.state import Record, clear
from tankq.env import rules
from tankq.env.engine.state import Event, Tank
from tankq.env.engine.state import Scan as ScanRecord
from tankq.env.geometry import relative
from tankq.env.robot.interface import Standing
from tankq.env.robot.senses.state import Senses
from tankq.env.robot.senses.tracking import enemy_motion


class Scan(NamedTuple):
    """The enemy, as the radar saw it. `bearing` is relative to our own heading."""

    bearing: float
    distance: float
    heading: float
    velocity: float
    energy: float


class Happening(NamedTuple):
    """An event of the last tick. Robocode gives each kind only some of the fields; ignore the others."""

    kind: Event
    bearing: float
    power: float
    energy: float
    my_fault: bool


class Step(NamedTuple):
    """The step just ended. For a Python robot, that is the last tick."""

    action: int = 0
    dealt: float = 0.0  # damage
    taken: float = 0.0
    lead: float = 0.0  # by how much our energy lead grew
    wall_hits: int = 0
    outcome: int = 0  # 1 if it won the round, and −1 if it lost


class Sight(NamedTuple):
    """All that a robot knows after a tick. `scan` is None unless the radar swept over the enemy.

    `enemy` is the last scan, with its bearing and distance from where the tank now stands and points. Until
    there has been one, it is a tank at rest in the middle of the field.
    """

    time: int
    x: float
    y: float
    heading: float
    gun_heading: float
    radar_heading: float
    velocity: float
    energy: float
    gun_heat: float
    distance_remaining: float
    turn_remaining: float
    gun_turn_remaining: float
    radar_turn_remaining: float
    scan: Scan | None
    events: tuple[Happening, ...]
    enemy: Scan = Scan(0.0, 0.0, 0.0, 0.0, rules.START_ENERGY)
    step: Step = Step()


@dataclass(slots=True)
class Orders:
    """Robocode's setAhead, setTurnRight and so on. An order left out carries on as it was.

    Body, gun and radar turn independently, as with all of Robocode's setAdjust calls.
    """

    ahead: float | None = None
    turn: float | None = None
    turn_gun: float | None = None
    turn_radar: float | None = None
    max_velocity: float | None = None
    fire: float | None = None


class StepRecord(Record):
    action: int
    dealt: float
    taken: float
    lead: float
    wall_hits: int
    outcome: int


class Steps(Record):
    """The round's totals, and their change over the last step."""

    last: StepRecord
    totals: StepRecord
    before: StepRecord
    time: int  # at which the last step ended


class Notes(Record):
    """What a `Sight` needs beyond the tank."""

    enemy: ScanRecord
    seen: Steps  # as the tank works them out, which features and actions may use
    true: Steps  # as the referee counts them, for the reward
    energy: float  # a tick ago, as is the enemy's
    enemy_energy: float


@kernel
def start_notes(notes: Notes, senses: Senses, tank: Tank) -> None:
    clear(notes)
    notes.energy = notes.enemy_energy = notes.enemy.energy = rules.START_ENERGY
    _note_enemy(notes.enemy, senses, tank)


@kernel
def take_notes(notes: Notes, senses: Senses, tank: Tank, action: int, ticks: int) -> None:
    """Take in the last tick, through which `action` was held. A step lasts `ticks`."""
    _note_enemy(notes.enemy, senses, tank)
    totals = notes.seen.totals
    for index in range(tank.event_count):
        event = tank.events[index]
        if event.kind == Event.BULLET_HIT:
            damage = rules.bullet_damage(event.power)
            totals.dealt += damage if event.energy > 0 else min(damage, notes.enemy_energy)
        elif event.kind == Event.HIT_BY_BULLET:
            totals.taken += min(rules.bullet_damage(event.power), notes.energy)
        elif event.kind == Event.HIT_ROBOT and event.my_fault:
            totals.dealt += rules.RAM_DAMAGE
        elif event.kind == Event.HIT_ROBOT:
            totals.taken += rules.RAM_DAMAGE
        elif event.kind == Event.HIT_WALL:
            totals.wall_hits += 1
    notes.energy, notes.enemy_energy = tank.energy, 0.0 if tank.outcome > 0 else max(senses.enemy_energy, 0.0)
    totals.action, totals.lead, totals.outcome = action, notes.energy - notes.enemy_energy, tank.outcome
    if tank.time >= notes.seen.time + ticks or tank.outcome > 0 or not tank.alive:
        _end_step(notes.seen, tank.time)


@kernel
def settle(notes: Notes, tank: Tank, standing: Standing) -> None:
    """End the step as the referee counts it, unless that has been done."""
    totals, seen = notes.true.totals, notes.seen.totals
    totals.action, totals.wall_hits, totals.outcome = seen.action, seen.wall_hits, standing.outcome
    totals.dealt, totals.taken = standing.dealt, standing.taken
    totals.lead = standing.energy - standing.enemy_energy
    if tank.time > notes.true.time:
        _end_step(notes.true, tank.time)


@kernel
def _end_step(steps: Steps, time: int) -> None:
    last, totals, before = steps.last, steps.totals, steps.before
    steps.time, last.action, last.outcome = time, totals.action, totals.outcome
    last.dealt, before.dealt = totals.dealt - before.dealt, totals.dealt
    last.taken, before.taken = totals.taken - before.taken, totals.taken
    last.lead, before.lead = totals.lead - before.lead, totals.lead
    last.wall_hits, before.wall_hits = totals.wall_hits - before.wall_hits, totals.wall_hits


@kernel
def _note_enemy(enemy: ScanRecord, senses: Senses, tank: Tank) -> None:
    scan, motion = tank.scan, enemy_motion(senses)
    if tank.scanned:
        enemy.bearing, enemy.distance = scan.bearing, scan.distance
        enemy.heading, enemy.velocity, enemy.energy = scan.heading, scan.velocity, scan.energy
    else:
        enemy.bearing, enemy.distance = relative(motion.bearing - tank.heading), motion.distance
