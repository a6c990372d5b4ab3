"""Who can take a seat, and the names of the built-in players."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from tankq.core.errors import TankqError, unknown_name
from tankq.core.state import Array
from tankq.env.battle import Chooser
from tankq.env.opponents.master import CHALLENGER, MASTER
from tankq.env.opponents.samples import Sample, sample_robot
from tankq.env.opponents.strangers import STRANGER
from tankq.env.opponents.styles import HOLDOUTS, RIVALS, rival_robot
from tankq.env.robocode.robots import JavaRobot, is_java, java_robots
from tankq.env.robot.designs import AnyDesign, find_design
from tankq.env.robot.interface import DesignInfo, Robot
from tankq.env.robot.python_robots import PythonRobot, robot_name


@runtime_checkable
class Policy(Protocol):
    """Anything that picks actions. One that is not for the default tank says so by an attribute `design`."""

    def act(self, observation: Array) -> int: ...


@dataclass(frozen=True)
class Script:
    """A compiled player with no weights: a scripted robot, or a design with random or fixed actions."""

    name: str
    robot: Robot
    chooser: Chooser = Chooser.NONE
    number: int = 0  # the fixed action
    varied: bool = False  # it draws a new style for each battle

    @property
    def design(self) -> DesignInfo | None:
        return self.robot.info

    def __reduce_ex__(self, protocol: Any) -> Any:
        return (_script, (self.name,)) if SCRIPTS.get(self.name) is self else super().__reduce_ex__(protocol)


type Player = Script | Policy | JavaRobot | PythonRobot | type[PythonRobot] | type[Policy]
type Opponent = str | Path | Player

SAMPLES = {sample.name.lower(): sample for sample in Sample}
SCRIPTS = {
    **{name: Script(name, sample_robot(sample)) for name, sample in SAMPLES.items()},
    **{name: Script(name, rival_robot(style)) for name, style in (RIVALS | HOLDOUTS).items()},
    "variants": Script("variants", rival_robot(None), varied=True),
    "strangers": Script("strangers", STRANGER, varied=True),
    "master": Script("master", MASTER, Chooser.FIXED),  # so that its `begin`, which chooses, is called
    "challengers": Script("challengers", CHALLENGER, Chooser.FIXED, varied=True),
}
GROUPS = {"samples": tuple(SAMPLES), "rivals": tuple(RIVALS), "holdouts": tuple(HOLDOUTS)}
NAMES = (*SCRIPTS, *GROUPS, "random", "fixed:N")


def _script(name: str) -> Script:
    return SCRIPTS[name]


def plain_name(name: str) -> str:
    """Names ignore letter case, and `sample.Tracker` is `tracker`."""
    return name.strip().lower().removeprefix("sample.")


def is_built_in(name: str) -> bool:
    return plain_name(name) in NAMES or plain_name(name).startswith("fixed:")


def built_in(name: str, design: AnyDesign = "tactical") -> list[Script]:
    """The player of that name, or the members of that group. `random` and `fixed:N` use the given design."""
    plain = plain_name(name)
    if plain == "random":
        return [Script(plain, find_design(design), Chooser.RANDOM)]
    if plain.startswith("fixed:"):
        number, robot = plain.removeprefix("fixed:"), find_design(design)
        if not number.isdecimal() or len(number) > 9 or int(number) >= robot.design.size:
            raise TankqError(f"There is no action '{number}': give fixed:0 to fixed:{robot.design.size - 1}.")
        return [Script(plain, robot, Chooser.FIXED, int(number))]
    if plain not in NAMES:
        raise unknown_name("opponent", name, NAMES)
    return [SCRIPTS[member] for member in GROUPS.get(plain, [plain])]


def name_of(player: Player) -> str:
    return str(getattr(player, "name", None) or robot_name(player))


def design_of(player: object) -> Robot:
    """The design that a player's actions are for. It is the default one if the player does not say."""
    if isinstance(player, Script):
        return player.robot if player.design else find_design("tactical")
    said = getattr(player, "design", None) or getattr(player, "actions", None)
    return find_design(said if isinstance(player, Policy) and isinstance(said, AnyDesign) else "tactical")


def as_java(player: object) -> JavaRobot | None:
    """What a player is in Robocode, if it is a Java robot or a copy of one of the samples."""
    if isinstance(player, Script) and player.name in SAMPLES:
        return java_robots(f"sample.{SAMPLES[player.name].name}")[0]
    return player if isinstance(player, JavaRobot) else None


def _named(name: str, robots: Path | None) -> Sequence[Player]:
    return java_robots(name, robots) if not is_built_in(name) and is_java(name) else built_in(name)


def mix(
    opponents: Opponent | Sequence[Opponent], robots: Path | None = None
) -> tuple[list[Player], list[float]]:
    """The players in a mix, and their shares of the battles. Entries share equally, as do group members.

    Java classes are looked for in the folder `robots`.
    """
    entries = [opponents] if isinstance(opponents, str) or not isinstance(opponents, Sequence) else opponents
    if not entries:
        raise TankqError("The list of opponents is empty: name at least one.")
    shares: dict[int | Script | JavaRobot, tuple[Player, float]] = {}
    for entry in entries:
        if not (isinstance(entry, str | Path | Script | Policy | JavaRobot) or callable(entry)):
            raise TankqError(
                f"{entry!r} cannot be an opponent: give a name, a robot, or an object with act()."
            )
        if isinstance(entry, type) and not {"__call__", "act"} & set(dir(entry)):
            raise TankqError(f"The class {entry.__name__} is no robot: give it a __call__(self, sight).")
        members = _named(str(entry), robots) if isinstance(entry, str | Path) else [entry]
        for member in members:
            key = member if isinstance(member, Script | JavaRobot) else id(member)
            shares[key] = member, shares.get(key, (member, 0.0))[1] + 1 / (len(members) * len(entries))
    return [player for player, _ in shares.values()], [share for _, share in shares.values()]
