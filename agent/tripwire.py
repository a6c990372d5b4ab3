"""Noticing that somebody else has used an env, which envs themselves do not tell."""

from functools import partial
from typing import Any

import gymnasium


class Tripwire:
    """Stands in for the innermost env's `step` and `reset`, until either is called or it is removed."""

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        self.core = env.unwrapped
        remove_tripwire(env)
        self.covered = {name: own for name, own in vars(self.core).items() if name in ("step", "reset")}
        vars(self.core).update(
            step=partial(self.trip, "step"), reset=partial(self.trip, "reset"), _tripwire=self
        )

    def trip(self, method: str, *arguments: Any, **options: Any) -> Any:
        remove_tripwire(self.core)
        return getattr(self.core, method)(*arguments, **options)


def tripwire_on(env: gymnasium.Env[Any, Any]) -> Tripwire | None:
    return vars(env.unwrapped).get("_tripwire")


def remove_tripwire(env: gymnasium.Env[Any, Any]) -> None:
    if tripwire := tripwire_on(env):
        attributes = vars(env.unwrapped)
        del attributes["step"], attributes["reset"], attributes["_tripwire"]
        attributes.update(tripwire.covered)
