"""The battle as a Gymnasium env."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from tankq.core.errors import TankqError, unknown_name
from tankq.core.state import Array
from tankq.env.match import FIELD, MAX_TICKS, Match
from tankq.env.players import Opponent
from tankq.env.robot.assembly import ACTION_SETS
from tankq.env.robot.designs import AnyDesign
from tankq.env.rules import COOLING_RATE
from tankq.env.seat import checked_action
lazy from tankq.env.view.viewer import Viewer


class TankBattle(gymnasium.Env[Array, Any]):
    """A one-on-one round of Robocode 1.9.3.9.

    ```python
    env = gymnasium.make("tankq.env:TankBattle-v0", opponent="tracker", render_mode="rgb_array")
    ```

    `field=(width, height)` and `cooling_rate` are Robocode's settings: 800 × 600 and 0.1 unless given.

    ## Designs
    `design` gives the tank other actions, observations and rewards than the default ones below. It is a
    `Design`, the file of one, or a built-in name such as `"simple"`.

    ## Actions
    An action is held for 4 ticks, and the radar locks on by itself. `action_branches` gives the size of each
    part of an action, the last counting fastest.

    - `actions="tactical"`, `Discrete(70)`: 10 × move + gun. Moves 0-2 keep circling the enemy the same way
      while closing, staying level or opening; 3-5 do so the other way; 6 stops. Gun 0 holds fire; 1-3, 4-6
      and 7-9 fire with power 0.5, 1.9 and 3, aiming by circular prediction, by the enemy's habits in this
      battle, or by its latest dodges.
    - `actions="raw"`, `Discrete(126)`: throttle (reverse, brake, forward) × body turn (left, none, right) ×
      gun turn (−10, −3, −1, 0, 1, 3 or 10° a tick) × fire (hold, power 3). Nothing is aimed or steered.

    ## Observations
    A float32 vector within ±1, named by `feature_names`. It is made only of what a real robot can know: its
    own state, radar scans, events, and the enemy shots that drops in energy give away.

    ## Rewards
    The sum of these terms, whose weights `rewards` can change, as in `rewards={"lead": 0}`:

    | Term | Weight | For |
    |---|---|---|
    | `lead` | 1 | each 10 by which our energy lead grows |
    | `dealt` | 0 | each 10 of damage done |
    | `taken` | 0 | each 10 of damage suffered, subtracted |
    | `result` | 2 | a win; subtracted for a loss |
    | `own` | 1 | a design's own reward, if it has one. The other weights are then 0 unless given |

    A bullet in flight counts at its expected worth until it lands, which leaves a round's sum unchanged.

    ## Episodes
    An episode is one round of a 35-round battle. Both tanks remember each other's habits until the battle
    ends. `reset(seed=...)` starts a new battle and fixes everything that is random; `reset()` starts the
    next round. A round is *terminated* when a tank dies, and *truncated* after `max_ticks`. The last step's
    `info` has `outcome` (1, 0 or −1), the Robocode `score` and `enemy_score`, and `ticks`.

    ## Opponents
    `opponent` is a built-in name (`circler` by default), a group (`samples`, `rivals`), a policy (any object
    with `act(observation)`, such as a loaded `Agent`), or a Python robot from `Sight` to `Orders`. Given a
    list, each battle draws one entry, and `battles=N` keeps N of them going, taking turns round by round.

    A jar, a folder of jars, or a Java class name (looked up in the folder `robots`) is fought in real
    Robocode, which runs until `close()`.
    """

    metadata = {"render_modes": ["human", "rgb_array"], "render_fps": 15}  # noqa: RUF012

    def __init__(
        self,
        opponent: Opponent | Sequence[Opponent] | None = "circler",
        actions: str = "tactical",
        rewards: Mapping[str, float] | None = None,
        max_ticks: int = MAX_TICKS,
        battles: int = 1,
        render_mode: str | None = None,
        *,
        design: AnyDesign | None = None,
        field: Sequence[float] = FIELD,
        cooling_rate: float = COOLING_RATE,
        robots: str | Path | None = None,
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise unknown_name("render mode", render_mode, self.metadata["render_modes"])
        if actions not in tuple(ACTION_SETS):
            raise unknown_name("action set", actions, ACTION_SETS)
        if design is not None and actions not in ("tactical", design):
            raise TankqError(f"A design chooses its own actions: write Design(actions={actions!r}) in it.")
        self.match = Match(
            None,
            opponent,
            design=actions if design is None else design,
            rewards=rewards,
            max_ticks=max_ticks,
            battles=battles,
            field=field,
            cooling_rate=cooling_rate,
            robots=robots,
        )
        self.design = info = self.match.robot.design
        self.action_branches, self.feature_names = info.shape, info.features
        self.action_space = gymnasium.spaces.Discrete(info.size)
        self.observation_space = gymnasium.spaces.Box(-1, 1, (len(info.features),), np.float32)
        self.render_mode = render_mode
        self.playing = False
        self.is_watched = render_mode == "human"  # so that the next step is played tick by tick, to be drawn
        self._action_count, self._ticks = info.size, info.ticks
        self._observation, self._step = self.match.observation, self.match.compiled.step
        self._viewer: Any = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None or not self.match.seats:
            self.match.start_battle(int(self.np_random.integers(2**63)))
        self.match.start_round()
        self.playing = True
        if self.render_mode == "human":
            self.render()
        return self._observation.copy(), {}

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if not self.playing:
            raise gymnasium.error.ResetNeeded("No round is in progress: call reset() before step().")
        if type(action) is not int or not 0 <= action < self._action_count:
            action = checked_action(action, self._action_count)
        if self.is_watched:
            self.is_watched = self.render_mode == "human"
            reward, terminated, truncated = self._view().step(action)
        else:
            reward, terminated, truncated = self._step(action, self._ticks)
        if terminated or truncated:
            self.playing = False
            return self._observation.copy(), reward, bool(terminated), bool(truncated), self.match.result()
        return self._observation.copy(), reward, False, False, {}

    def render(self) -> Any:
        if not self.match.seats:
            raise gymnasium.error.ResetNeeded("There is nothing to draw yet: call reset() before render().")
        self.is_watched = bool(self.render_mode)
        return self._view().render() if self.render_mode else None

    def _view(self) -> Any:
        if self._viewer is None:
            self._viewer = Viewer(self.match, window=self.render_mode == "human")
        return self._viewer

    def close(self) -> None:
        self.playing = self.playing and not self.match.has_java
        self.match.close()
        if self._viewer is not None:
            self._viewer.close()
            self._viewer = None

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_viewer": None, "_step": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _step=state["match"].compiled.step)
