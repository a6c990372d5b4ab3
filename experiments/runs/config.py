"""A training run's config, and its TOML file."""

import ast
import contextlib
import dataclasses
import json
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import tomli_w

from tankq.agent.defaults import preset_settings
from tankq.agent.migration import settings_from_format_1
from tankq.agent.settings import BATTLE_ID, MAX_SEED, MAX_STEPS, Settings
from tankq.core.checked import within
from tankq.core.errors import TankqError

MAX_FILE_BYTES = 1_000_000
AUTOMATIC = -1
REWARD_SETTINGS = tuple(f"reward_{term}" for term in ("lead", "dealt", "taken", "result", "own", "luck"))
BATTLE_SETTINGS = (
    "opponent",
    "robots",
    "battles",
    "design",
    "field",
    "cooling_rate",
    "actions",
    *REWARD_SETTINGS,
)


@dataclass(frozen=True)
class Task:
    """What to train on, and for how long."""

    opponent: tuple[str, ...] = ("samples", "rivals", "variants")
    """Each battle draws one of these: a robot, a group, a run folder, RUN@N, FILE.py:NAME, a jar, or `self`
    for the agent's earlier selves. Repeat one to meet it more often."""
    robots: str = ""
    """A folder of jars or classes, in which the opponents' Java class names are looked up."""
    battles: int = within(8, 1, 256)
    """Against a mix: the battles that take turns round by round, so that no opponent sways the network."""
    steps: int = within(5_000_000, 1, MAX_STEPS)
    """The length of the run. A step is one action, held for a few ticks."""
    rounds: int = within(0, 0, MAX_STEPS)
    """The length of the run in rounds, or in episodes of another env, instead. 0 is off."""
    seed: int = within(0, 0, MAX_SEED)
    """Fixes everything that is random."""
    env: str = BATTLE_ID
    """Any Gymnasium env with small observations and discrete actions."""
    env_kwargs: tuple[str, ...] = ()
    """Arguments for the env, as in is_slippery=false map_name=8x8."""
    init: str = ""
    """A run, RUN@N or `champion` to start from. Its settings and opponents are the defaults then."""
    design: str = ""
    """What the tank sees, does and is rewarded for: FILE.py, a built-in design such as `simple`, or a run
    whose design to use."""
    field: tuple[int, int] = (800, 600)
    """The field's width and height."""
    cooling_rate: float = within(0.1, 0, 1e6)
    """The heat that a gun loses in each tick."""
    actions: Literal["tactical", "raw"] = "tactical"
    """Without a design: orbits and aims, or the bare throttle, steering and trigger."""
    reward_lead: float | None = within(None, -1000, 1000)
    """The reward for each 10 by which the energy lead grows. Each weight is the design's own by default."""
    reward_dealt: float | None = within(None, -1000, 1000)
    """The reward for each 10 of damage done."""
    reward_taken: float | None = within(None, -1000, 1000)
    """The penalty for each 10 of damage suffered."""
    reward_result: float | None = within(None, -1000, 1000)
    """The reward for a win, and the penalty for a loss. With `duel`, the default design, it pays for the
    estimated chance of winning and not for the real outcome, unless --reward-luck is raised."""
    reward_own: float | None = within(None, -1000, 1000)
    """The weight of a design's own reward function."""
    reward_luck: float | None = within(None, -1000, 1000)
    """With `duel`: how much real hits and the real outcome count, from 0 (the default: only what was expected
    of them) to 1 (in full)."""
    report_every: int = within(0, 0, MAX_STEPS)
    """Add a row of metrics at every multiple of this many steps, besides those at 1, 2 and 5 times
    each power of ten. 0 is off."""
    eval_rounds: int = within(AUTOMATIC, AUTOMATIC, 100_000)
    """The greedy rounds played for each row of metrics. -1 spends about a fifth of the run on them, and gives
    the last row the most. 0 plays none."""
    self_every: int = within(500_000, 1, MAX_STEPS)
    """With the opponent `self`: the steps between the copies of the agent."""


@dataclass(frozen=True)
class Config(Settings, Task):
    """All of a run's settings: the learner's and the task's."""

    def __post_init__(self) -> None:
        """Keep `env_kwargs` as sorted KEY=JSON, so that configs that mean the same are equal."""
        if isinstance(self.env_kwargs, Mapping):  # a table in a TOML file
            object.__setattr__(self, "env_kwargs", json.dumps(self.env_kwargs, default=str))
        super().__post_init__()
        arguments = sorted(self.env_arguments.items())
        object.__setattr__(
            self, "env_kwargs", tuple(f"{key}={json.dumps(value)}" for key, value in arguments)
        )

    @property
    def is_battle(self) -> bool:
        return self.env.rpartition(":")[2].lower() in (BATTLE_ID.lower(), "tankbattle")

    @property
    def env_arguments(self) -> dict[str, Any]:
        return {key: value for text in self.env_kwargs for key, value in _arguments(text).items()}

    @property
    def arena(self) -> dict[str, Any]:
        """The rules of its battles, as a `Match` takes them."""
        limit = {key: value for key, value in self.env_arguments.items() if key == "max_ticks"}
        return {"field": self.field, "cooling_rate": self.cooling_rate} | limit

    @property
    def rewards(self) -> dict[str, float]:
        weights = {name.removeprefix("reward_"): getattr(self, name) for name in REWARD_SETTINGS}
        return {term: weight for term, weight in weights.items() if weight is not None}

    @property
    def match_options(self) -> dict[str, Any]:
        return self.arena | {"rewards": self.rewards}

    def as_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    def to_toml(self) -> str:
        return tomli_w.dumps({name: value for name, value in self.as_dict().items() if value is not None})


def _arguments(text: str) -> dict[str, Any]:
    """From KEY=VALUE, several of those with commas between them, or an object in JSON."""
    if isinstance(whole := _literal(text), dict):
        return {str(key): value for key, value in whole.items()}
    pairs = [
        re.fullmatch(r"\s*(\w+)\s*[=:](.*)", part, re.DOTALL) for part in re.split(r",(?=\s*\w+=)", text)
    ]
    if not all(pairs):
        raise TankqError(f"env_kwargs has {text!r}: give KEY=VALUE, as in is_slippery=false.")
    return {pair[1]: _literal(pair[2].strip()) for pair in pairs if pair}


def _literal(text: str) -> Any:
    """A value as JSON or Python spells it, or else the text itself."""
    with contextlib.suppress(ValueError):
        return json.loads(text.lower() if text.lower() in ("true", "false") else text)
    with contextlib.suppress(ValueError, SyntaxError, TypeError):
        return json.loads(json.dumps(ast.literal_eval(text)))
    return text


def stored_config(values: Mapping[str, Any]) -> Config:
    """The config that a run of any format was saved with."""
    return Config(**settings_from_format_1({})).changed(dict(values))


def read_toml(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise TankqError(f"There is no file {path}: check the path.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise TankqError(f"{path} is over {MAX_FILE_BYTES:,} bytes, too large for a config: check the path.")
    try:
        text = path.read_text(encoding="utf-8-sig")
        return tomllib.loads(text)
    except UnicodeDecodeError as error:
        raise TankqError(f"{path} is not UTF-8 text: save it again with the encoding UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        # Quoting the line shows what an editor may hide, such as a no-break space pasted from a web page.
        place = re.search(r"at line (\d+)", str(error))
        line = " in " + repr(text.split("\n")[int(place[1]) - 1][:80]) if place else ""
        raise TankqError(
            f'{path} is not valid TOML: {error}{line}. Write lines like gamma = 0.9 or rule = "momentum".'
        ) from error


def checked_settings(values: Mapping[str, Any]) -> dict[str, Any]:
    """Check some settings and perhaps a `preset`, and give their names and values the standard spelling."""
    presets = [str(value) for name, value in values.items() if name.lower() == "preset"]
    for preset in presets:
        preset_settings(preset)  # which refuses an unknown one
    rest = {name: value for name, value in values.items() if name.lower() != "preset"}
    names = {name.lower().replace("-", "_") for name in rest}
    plain = {name: value for name, value in Config().changed(rest).as_dict().items() if name in names}
    return plain | ({"preset": presets[0]} if presets else {})


def read_settings(path: Path) -> dict[str, Any]:
    values = read_toml(path)
    try:
        return checked_settings(values)
    except TankqError as error:
        raise TankqError(f"{path}: {error}") from error
