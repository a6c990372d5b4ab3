"""A tank as its user writes it: features, actions and a reward, each a plain function of a `Sight`."""

import inspect
import math
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple, overload

from tankq.core.checks import check_range
from tankq.core.errors import TankqError, unknown_name
from tankq.env.robot.assembly import ACTION_SETS, TICKS_PER_STEP
from tankq.env.robot.designs.sources import MAIN_MODULE, read_sources
from tankq.env.robot.interface import DEFAULT_LEVELS, DesignInfo
from tankq.env.robot.python_robots import PythonRobot, robot_name
from tankq.env.robot.senses.features import ALL_FEATURES, ranges_of
from tankq.env.robot.sight import Sight

MAX_TICKS, MAX_LEVELS, MAX_FUNCTIONS = 1000, 1000, 500

type NumberFunction = Callable[[Sight], float]


class Feature(NamedTuple):
    function: NumberFunction
    low: float
    high: float
    levels: int


class Design:
    """What an agent sees, what it can do and what it is rewarded for.

    ```python
    design = Design(ticks=8, features=["gun_ready"])

    @design.feature(low=0, high=1000, levels=5)
    def distance(sight: Sight) -> float:
        return sight.enemy.distance

    @design.action
    def circle(sight: Sight) -> Orders:
        return Orders(ahead=100, turn=math.remainder(sight.enemy.bearing + math.pi / 2, math.tau))

    @design.reward
    def reward(sight: Sight) -> float:
        return (sight.step.dealt - sight.step.taken) / 10 + sight.step.outcome
    ```

    An action is held for `ticks` ticks. `features` names built-in features, which come before its own. What
    it does not define is built in: the `actions` (`"tactical"` or `"raw"`), their features, and the reward.
    """

    def __init__(
        self, ticks: int = TICKS_PER_STEP, features: Sequence[str] = (), actions: str | None = None
    ) -> None:
        check_range("ticks", ticks, 1, MAX_TICKS, whole=True)
        if actions is not None and actions not in tuple(ACTION_SETS):
            raise unknown_name("action set", actions, ACTION_SETS)
        self.ticks, self._action_set = int(ticks), actions
        self._built_in: list[str] = []
        for name in [features] if isinstance(features, str) else features:
            if name not in ALL_FEATURES:
                raise unknown_name("feature", name, ALL_FEATURES)
            self._built_in.append(_new_name("feature", name, self._built_in))
        self.features: dict[str, Feature] = {}
        self.actions: dict[str, PythonRobot] = {}
        self.reward_function: Callable[[Sight], float] | None = None
        self.sources = _sources_of(sys._getframe(1))

    @overload
    def feature[F: NumberFunction](self, function: F, /, **options: Any) -> F: ...

    @overload
    def feature[F: NumberFunction](self, /, **options: Any) -> Callable[[F], F]: ...

    def feature(  # type: ignore[misc]
        self,
        function: Any = None,
        /,
        *,
        low: float = -1,
        high: float = 1,
        levels: int | None = None,
        name: str | None = None,
    ) -> Any:
        """Add a feature. From `low` to `high` becomes −1 to 1, which a table cuts into `levels`."""
        if function is None:
            return lambda function: self.feature(function, low=low, high=high, levels=levels, name=name)
        for label, bound in ("low", low), ("high", high):
            check_range(label, bound, -1e30, 1e30)
        if not low < high or math.isinf(1 / (high - low)):
            raise TankqError(f"low is {low!r} and high is {high!r}: give a high above the low.")
        if levels is not None:
            check_range("levels", levels, 1, MAX_LEVELS, whole=True)
        _check_function(function, "feature")
        name = _new_name("feature", name or robot_name(function), [*self._built_in, *self.features])
        self.features[name] = Feature(function, float(low), float(high), int(levels or DEFAULT_LEVELS))
        return function

    @overload
    def action[F: PythonRobot](self, function: F, /, *, name: str | None = None) -> F: ...

    @overload
    def action[F: PythonRobot](self, /, *, name: str | None = None) -> Callable[[F], F]: ...

    def action(self, function: Any = None, /, *, name: str | None = None) -> Any:
        """Add an action, called at every tick while it is held. The radar locks unless it is turned."""
        if function is None:
            return lambda function: self.action(function, name=name)
        if self._action_set:
            raise TankqError(
                f"The design has the {self._action_set} actions: leave out actions=, or its own."
            )
        _check_function(function, "action")
        self.actions[_new_name("action", name or robot_name(function), self.actions)] = function
        return function

    def reward[F: NumberFunction](self, function: F) -> F:
        """Set the reward, which is called at the end of each step."""
        _check_function(function, "reward")
        if self.reward_function:
            raise TankqError("The design has two rewards: return their sum from one function.")
        self.reward_function = function
        return function

    @property
    def action_set(self) -> str | None:
        """The name of the built-in actions that it uses, if it has none of its own."""
        return None if self.actions else self._action_set or "tactical"

    @property
    def built_in_features(self) -> tuple[str, ...]:
        if self._built_in or self.features:
            return tuple(self._built_in)
        return ACTION_SETS[self.action_set or "tactical"].features

    def info(self, name: str, digest: str, sources: dict[str, str]) -> DesignInfo:
        built_in, own = self.built_in_features, self.features.values()
        return DesignInfo(
            name,
            self.ticks,
            (*built_in, *self.features),
            ACTION_SETS[self.action_set].branches if self.action_set else {"action": tuple(self.actions)},
            (*[DEFAULT_LEVELS] * len(built_in), *(feature.levels for feature in own)),
            (*ranges_of(built_in), *((feature.low, feature.high) for feature in own)),
            digest,
            sources,
        )


def _sources_of(caller: FrameType) -> dict[str, str]:
    """The text of a module that makes a design as it is imported. A script or a function has none to save."""
    names = caller.f_globals
    is_imported = caller.f_locals is names and names.get("__name__") not in ("__main__", MAIN_MODULE)
    file = Path(names.get("__file__") or "")
    return read_sources(file) if is_imported and file.is_file() else {}


def _check_function(function: object, role: str) -> None:
    if not callable(function):
        raise TankqError(f"{function!r} cannot be a design's {role}: give a function, and options by name.")
    try:
        inspect.signature(function, follow_wrapped=False).bind("sight")
    except TypeError:
        name = robot_name(function)
        raise TankqError(f"The {role} {name} must take one argument: make its parameters (sight).") from None
    except ValueError:
        pass  # some built-in functions have no signature


def _new_name(role: str, name: str, taken: Iterable[str]) -> str:
    if str(name) in (taken := list(taken)):
        raise TankqError(f"The design has two {role}s named {name}: rename one, or give it name=.")
    if len(taken) >= MAX_FUNCTIONS:
        raise TankqError(f"The design has over {MAX_FUNCTIONS} {role}s: use fewer.")
    return str(name)
