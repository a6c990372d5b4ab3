"""A sweep as its TOML file or flags give it, and the cases that it expands to."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from tankq.agent.settings import BATTLE_ID
from tankq.core.checked import Checked, within
from tankq.core.errors import TankqError, unknown_name
from tankq.experiments.runs.config import BATTLE_SETTINGS, Config, read_toml
from tankq.experiments.runs.groups import MAX_RUNS, describe

type Values = dict[str, Any]

SECTIONS = ("settings", "grid", "variants")
# A flag replaces the file's setting of the same name, and some flags replace these too.
ALSO_REPLACES = {"steps": ("rounds",), "rounds": ("steps",), "actions": ("design",), "table": BATTLE_SETTINGS}


@dataclass(frozen=True)
class Options(Checked):
    """The keys at the top of a sweep file."""

    title: str = ""
    task: Literal["train", "fit", "xor"] = "train"
    seeds: int = within(3, 1, MAX_RUNS)
    rounds: int = within(350, 1, 10_000)
    against: tuple[str, ...] = ()
    panels: tuple[str, ...] = ("eval_score_share", "win_rate", "td_error", "final")
    smooth: int = within(0, 0, 100)


@dataclass(frozen=True)
class Sweep:
    """Each variant is crossed with each point of the grid, on top of the settings that all share."""

    options: Options = field(default_factory=Options)
    settings: Values = field(default_factory=dict)
    grid: dict[str, list[Any]] = field(default_factory=dict)
    variants: dict[str, Values] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> Sweep:
        content = read_toml(path)
        try:
            top = plain_keys(content, "the file")
            settings, grid, variants = (top.pop(section, {}) for section in SECTIONS)
            variants = {name: plain_keys(own, name) for name, own in _table(variants, "variants").items()}
            grid = plain_keys(grid, "grid")
            for name, values in grid.items():
                if not isinstance(values, list) or not values:
                    raise TankqError(f"{name} in [grid] is {values!r}: give a list of values, like [1, 2].")
            if misplaced := top.keys() & Config().as_dict().keys() - vars(Options()).keys():
                raise TankqError(
                    f"{min(misplaced)} is a setting of a run: put it under [settings] or [grid]."
                )
            for name, value in top.items():
                if isinstance(value, dict):
                    raise unknown_name("section", name, SECTIONS)
            return cls(Options().changed(top), plain_keys(settings, "settings"), grid, variants)
        except TankqError as error:
            raise TankqError(f"{path}: {error}") from error

    def overridden(self, options: Values, flags: dict[str, list[Any]]) -> Sweep:
        """A flag with one value sets it for every run, and one with several is an axis of the grid."""
        replaced = {*flags, *(other for name in flags for other in ALSO_REPLACES.get(name, ()))}
        if "env" in flags and BATTLE_ID not in flags["env"]:
            replaced |= set(BATTLE_SETTINGS)

        def kept(values: Values) -> Values:
            return {name: value for name, value in values.items() if name not in replaced}

        for (first, one), (second, other) in itertools.combinations(self.variants.items(), 2):
            if one != other and kept(one) == kept(other):
                setting = min(name for name in one | other if one.get(name) != other.get(name))
                raise TankqError(
                    f"The flags replace {setting}, which is what tells '{first}' from '{second}': "
                    "leave that flag out, or edit the variants in a copy of the file."
                )
        return Sweep(
            self.options.changed(options),
            kept(self.settings) | {name: values[0] for name, values in flags.items() if len(values) == 1},
            kept(self.grid) | {name: values for name, values in flags.items() if len(values) > 1},
            {name: kept(own) for name, own in self.variants.items()},
        )

    def cases(self) -> dict[str, Values]:
        """Each case's label and settings, which are not yet checked."""
        variants = self.variants or {"": {}}
        runs = len(variants) * math.prod(map(len, self.grid.values())) * self.options.seeds
        if runs > MAX_RUNS:
            raise TankqError(
                f"The sweep has {runs:,} runs: use fewer values or seeds, for at most {MAX_RUNS:,}."
            )
        if "seed" in self.grid:
            raise TankqError(
                "seed cannot be an axis: give the number of seeds as seeds, and the first as seed."
            )
        for name, own in variants.items():
            if twice := own.keys() & self.grid.keys():
                raise TankqError(f"{min(twice)} is in both the grid and the variant '{name}': remove one.")
        return {label: self.settings | variants[name] | point for label, name, point in self.points()}

    def points(self) -> Iterator[tuple[str, str, Values]]:
        """Each case's label, the name of its variant, and its place in the grid."""
        for name, *values in itertools.product(self.variants or [""], *self.grid.values()):
            point = dict(zip(self.grid, values, strict=True))
            yield ", ".join(filter(None, (name, describe(point)))) or "agent", name, point


def plain_keys(table: Any, name: str) -> Values:
    """Keys ignore letter case, and may have hyphens for underscores."""
    plain = {key.lower().replace("-", "_"): value for key, value in _table(table, name).items()}
    if len(plain) < len(table):
        raise TankqError(f"A key of {name} is given twice: remove one.")
    return plain


def _table(table: Any, name: str) -> Values:
    if not isinstance(table, dict):
        raise TankqError(
            f"{name} is {table!r}: give a TOML table, with a line like gamma = 0.9 for each key."
        )
    return table
