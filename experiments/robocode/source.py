"""A player as the source of a Java robot: its kernels, translated, inside `Template.java`."""

from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from tankq.agent.policy import Policy
from tankq.core.errors import TankqError
from tankq.core.rng import Rng
from tankq.core.state import new
from tankq.env.battle import Chooser
from tankq.env.engine.state import Event, Tank, TankEvent
from tankq.env.players import Player, Script, name_of
from tankq.env.robocode.robots import JavaRobot
from tankq.env.robot.interface import Robot
from tankq.experiments.robocode import adapter
from tankq.experiments.robocode.identity import PAINTED, Identity, bad_name
from tankq.experiments.robocode.translator import IMPORTS, Translation
from tankq.experiments.robocode.translator.classes import JAVA_CLASSES
from tankq.experiments.robocode.translator.text import ascii_escaped, comment, indented
from tankq.experiments.robocode.translator.types import Known, RecordOf, Untranslatable, type_of
from tankq.experiments.robocode.translator.values import Value

SIGNATURE = "Exported by tankq"
# Robocode gives all its robots 512 MB, and each a second or two to start and a few milliseconds for a tick.
MAX_WEIGHTS, MAX_STATES = 4_000_000, 2_000_000
_TEMPLATE = Template(Path(__file__).with_name("Template.java").read_text("ascii"))
_WORDS_IN_USE = {*JAVA_CLASSES, "Kernels", "Override", "robocode", "java"}


def robot_source(player: Player, identity: Identity) -> str:
    """The robot as one Java file, weights included, which needs nothing but Robocode."""
    if identity.class_name in _WORDS_IN_USE:
        raise bad_name(identity.name, "the robot's own code uses that word")
    try:
        translated = _translated(*_parts(player), Translation([*_WORDS_IN_USE, identity.class_name]))
    except Untranslatable as error:
        place = f" at {error.place}" if error.place else ""
        raise _refusal(player, f"there is no Java for {error}{place}", "write that another way") from error
    colours = [f"new java.awt.Color(0x{colour:06X})" for colour in identity.colours]
    source = _TEMPLATE.substitute(
        translated,
        signature=SIGNATURE,
        imports=IMPORTS,
        package=identity.package,
        name=identity.class_name,
        title=comment(f"Version {identity.version}{identity.author and ', by '}{identity.author}"),
        colours=", ".join(colours + ["null"] * (len(PAINTED) - len(colours))),
    )
    return ascii_escaped(source)


def _parts(player: Player) -> tuple[Robot, adapter.Choose, Any]:
    """The robot, the function that chooses its actions, and that function's first argument."""
    if isinstance(player, JavaRobot):
        raise _refusal(player, "it is a Java robot already", "copy its jar")
    if not isinstance(player, Script | Policy):
        raise _refusal(player, "it is Python code", "write it as a design, or give another player")
    robot = player.robot
    if robot.python_reason:
        raise _refusal(player, robot.python_reason, "mend that line")
    if not robot.exportable:
        raise _refusal(player, "it is one of Robocode's own sample robots", "give another player")
    if isinstance(player, Policy):
        _check_size(player)
        return robot, adapter.greedy_action, player.q
    if player.chooser == Chooser.RANDOM:
        return robot, adapter.random_action, robot.design.size
    return robot, adapter.fixed_action, player.number


def _check_size(policy: Policy) -> None:
    weights = policy.weights.values()
    passes = policy.design.size if policy.settings.q_function == "state-action" else 1
    if sum(map(np.count_nonzero, weights)) * passes > MAX_WEIGHTS:
        counted = ", counting each once for each action" * (passes > 1)
        cause = f"it has over {MAX_WEIGHTS:,} weights or table entries that are not zero{counted}"
    elif max(map(len, weights)) > MAX_STATES:
        cause = f"its table has over {MAX_STATES:,} states"
    else:
        return
    raise _refusal(policy, cause, "train with fewer hidden units, features or levels")


def _refusal(player: Player, cause: str, remedy: str) -> TankqError:
    return TankqError(f"{name_of(player)} cannot be exported to Robocode, as {cause}: {remedy}.")


def _translated(robot: Robot, choose: adapter.Choose, policy: Any, java: Translation) -> dict[str, str]:
    """The Java for each of the template's blanks that stands for Python."""
    state = new(robot.state)
    if robot.start_battle:
        robot.start_battle(state, np.random.default_rng(0))
    observation = np.zeros(len(robot.info.features) if robot.info else 0, np.float32)
    first_seat = adapter.Seat(state, policy, observation, new(Rng), new(adapter.Clock))
    known, chooser = Value("null", Known(robot)), Value("null", Known(choose))
    seat, tank = Value("seat", type_of(first_seat)), Value("tank", RecordOf(Tank.dtype))
    members = {
        "Seat": java.java_type(seat.type),
        "Tank": java.java_type(tank.type),
        "TankEvent": java.java_type(RecordOf(TankEvent.dtype)),
        **{kind.name: java.constant(f"Event_{kind.name}", kind.value).code for kind in Event},
        "warm_up": java.call(adapter.warm_up, chooser, seat).code,
        "start_tank": java.call(adapter.start_tank, known, seat, tank).code,
        "after_tick": java.call(adapter.after_tick, known, seat, tank).code,
        "before_tick": java.call(adapter.before_tick, known, chooser, seat, tank).code,
        "first_seat": java.constant("seat", java.without_unread_arrays(first_seat)).code,  # so it comes last
    }
    kernels = indented(indented(java.members_for(" ".join(members.values()))))
    return {blank: f"Kernels.{member}" for blank, member in members.items()} | {"kernels": "\n".join(kernels)}
