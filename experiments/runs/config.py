"""A training run's config, and its TOML file."""

import dataclasses
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import tomli_w

from tankq.agent.settings import BATTLE_ID, MAX_SEED, MAX_STEPS, Settings, default_settings, within
from tankq.core.errors import TankqError

MAX_FILE_BYTES = 1_000_000


@dataclass(frozen=True)
class Task:
    """What to train on, and for how long."""

    opponent: tuple[str, ...] = ("samples", "rivals", "variants")
    """Each battle draws one of these: a robot, a group, a run folder, FILE.py:NAME, or `self` for the agent's
    earlier selves. Repeat one to meet it more often."""
    battles: int = within(8, 1, 256)
    """Against a mix: the battles that take turns round by round, so that no opponent sways the network."""
    steps: int = within(5_000_000, 1, MAX_STEPS)
    """The length of the run. A step is one action, held for four ticks."""
    seed: int = within(0, 0, MAX_SEED)
    """Fixes everything that is random."""
    env: str = BATTLE_ID
    """Any Gymnasium env with flat observations and discrete actions."""
    init: str = ""
    """A run whose weights to start from."""
    actions: Literal["tactical", "raw"] = "tactical"
    """Orbits and aims, or the bare throttle, steering and trigger."""
    reward_lead: float = within(1.0, -1000, 1000)
    """The reward for each 10 by which the energy lead grows."""
    reward_dealt: float = within(0.0, -1000, 1000)
    """The reward for each 10 of damage done."""
    reward_taken: float = within(0.0, -1000, 1000)
    """The penalty for each 10 of damage suffered."""
    reward_result: float = within(2.0, -1000, 1000)
    """The reward for a win, and the penalty for a loss."""
    report_every: int = within(200_000, 1, MAX_STEPS)
    """The most steps between rows of metrics. Rows come more often early on."""
    eval_rounds: int = within(35, 0, 100_000)
    """The greedy rounds played for each row of metrics."""
    self_every: int = within(500_000, 1, MAX_STEPS)
    """With the opponent `self`: the steps between snapshots of the agent."""


@dataclass(frozen=True)
class Config(Settings, Task):
    @property
    def is_battle(self) -> bool:
        return self.env.rpartition(":")[2].lower() == BATTLE_ID.lower()

    @property
    def rewards(self) -> dict[str, float]:
        return {name: getattr(self, f"reward_{name}") for name in ("lead", "dealt", "taken", "result")}

    def as_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    def to_toml(self) -> str:
        return tomli_w.dumps(self.as_dict())

    def updated(self, values: dict[str, Any]) -> "Config":
        """With these settings, on top of those of the `preset` that they may name."""
        presets = [str(value) for name, value in values.items() if name.lower() == "preset"]
        rest = {name: value for name, value in values.items() if name.lower() != "preset"}
        return (self.changed(default_settings({"preset": presets[0]})) if presets else self).changed(rest)


def read_toml(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise TankqError(f"There is no file {path}: check the path.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise TankqError(f"{path} is over {MAX_FILE_BYTES:,} bytes, too large for a config: check the path.")
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise TankqError(f"{path} is not UTF-8 text: save it again with the encoding UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise TankqError(
            f'{path} is not valid TOML: {error}. Write lines like gamma = 0.9 or rule = "momentum".'
        ) from error


def read_config(path: Path, base: Config | None = None) -> Config:
    values = read_toml(path)
    try:
        return (base or Config()).updated(values)
    except TankqError as error:
        raise TankqError(f"{path}: {error}") from error
