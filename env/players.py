"""Who can take a seat, and the names of the built-in players."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, TypeAlias, runtime_checkable

from tankq.core.errors import TankqError, unknown_name
from tankq.core.state import Array
from tankq.env.battle import Driver
from tankq.env.opponents.samples import Sample
from tankq.env.opponents.styles import HOLDOUTS, RIVALS, Style
from tankq.env.robot.actions import action_set
from tankq.env.robot.python_robots import Robot, robot_name


@runtime_checkable
class Policy(Protocol):
    """Anything that picks actions. One made for raw actions says so with an attribute `actions = "raw"`."""

    def act(self, observation: Array) -> int: ...


@dataclass(frozen=True)
class Script:
    """A compiled player. A rival without a style draws a new one for each battle."""

    name: str
    driver: Driver
    number: int = 0
    style: Style | None = None
    actions: str = "tactical"


Player: TypeAlias = Script | Policy | Robot | type[Robot]
Opponent: TypeAlias = str | Player

SAMPLES = {sample.name.lower(): sample for sample in Sample}
SCRIPTS = {
    **{name: Script(name, Driver.SAMPLE, sample) for name, sample in SAMPLES.items()},
    **{name: Script(name, Driver.RIVAL, style=style) for name, style in (RIVALS | HOLDOUTS).items()},
    "variants": Script("variants", Driver.RIVAL),
}
GROUPS = {"samples": tuple(SAMPLES), "rivals": tuple(RIVALS), "holdouts": tuple(HOLDOUTS)}
NAMES = (*SCRIPTS, *GROUPS, "random", "fixed:N")


def plain_name(name: str) -> str:
    """Names ignore letter case, and `sample.Tracker` is `tracker`."""
    return name.strip().lower().removeprefix("sample.")


def is_built_in(name: str) -> bool:
    return plain_name(name) in NAMES or plain_name(name).startswith("fixed:")


def built_in(name: str, actions: str = "tactical") -> list[Script]:
    """The player of that name, or the members of that group. `random` and `fixed:N` use the given actions."""
    plain = plain_name(name)
    if plain == "random":
        return [Script(plain, Driver.RANDOM, actions=actions)]
    if plain.startswith("fixed:"):
        number, size = plain.removeprefix("fixed:"), action_set(actions).size
        if not number.isdecimal() or len(number) > 9 or int(number) >= size:
            raise TankqError(f"There is no action '{number}': give fixed:0 to fixed:{size - 1}.")
        return [Script(plain, Driver.FIXED, int(number), actions=actions)]
    if plain not in NAMES:
        raise unknown_name("opponent", name, NAMES)
    return [SCRIPTS[member] for member in GROUPS.get(plain, [plain])]


def name_of(player: Player) -> str:
    return str(getattr(player, "name", None) or robot_name(player))


def mix(opponents: Opponent | Sequence[Opponent]) -> tuple[list[Player], list[float]]:
    """The players in a mix, and their shares of the battles. Entries share equally, as do group members."""
    entries = [opponents] if isinstance(opponents, str) or not isinstance(opponents, Sequence) else opponents
    if not entries:
        raise TankqError("The list of opponents is empty: name at least one.")
    shares: dict[int | str, tuple[Player, float]] = {}
    for entry in entries:
        if not (isinstance(entry, str | Script | Policy) or callable(entry)):
            raise TankqError(
                f"{entry!r} cannot be an opponent: give a name, a robot, or an object with act()."
            )
        if isinstance(entry, type) and "__call__" not in dir(entry):
            raise TankqError(f"The class {entry.__name__} is no robot: give it a __call__(self, sight).")
        members: Sequence[Player] = built_in(entry) if isinstance(entry, str) else [entry]
        for member in members:
            key = member.name if isinstance(member, Script) else id(member)
            shares[key] = member, shares.get(key, (member, 0.0))[1] + 1 / (len(members) * len(entries))
    return [player for player, _ in shares.values()], [share for _, share in shares.values()]
