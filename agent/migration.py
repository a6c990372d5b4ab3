"""Format 1 in today's terms."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# What format 1 did without having a setting for it.
_SETTINGS = {"hold": 1, "averaging": 0.0, "normalise": False, "replay_steps": 1, "value_boost": 1.0}

# Format 1 saved no names. These are what its numbers stood for, whatever the battle offers today.
_FEATURES = (
    *("distance", "closeness", "energy", "enemy_energy", "energy_lead", "weakness", "enemy_weakness"),
    *("gun_heat", "gun_ready", "enemy_gun_heat", "speed", "advancing", "steadiness", "enemy_speed"),
    *("enemy_same_way", "enemy_advancing", "room_ahead", "room_behind", "room_to_retreat"),
    *("enemy_room_to_retreat", "hit_rate", "circular_edge", "habit_edge", "recent_edge", "enemy_hit_rate"),
    *("experience", "expected_gain", "lucky_gain", "wave_urgency", "wave_power", "wave_offset"),
    *(f"wave_{kind}_{place}" for kind in ("threat", "visits") for place in range(7)),
    *("next_wave_urgency", "next_wave_power", "next_wave_offset"),
    *(f"next_wave_{kind}_{place}" for kind in ("threat", "visits") for place in range(5)),
)
_RAW_FEATURES = (
    *_FEATURES,
    *("gun_error", "gun_error_fine", "bearing_sin", "bearing_cos", "velocity", "drift", "enemy_lateral"),
    *("room_in_front", "room_in_rear"),
)
_ACTIONS = {
    "move": (
        *(f"{way}, {to}" for way in ("ahead", "back") for to in ("closing", "level", "opening")),
        "stop",
    ),
    "gun": (
        "hold",
        *(f"{power} {aim}" for power in (0.5, 1.9, 3.0) for aim in ("circular", "habit", "recent")),
    ),
}
_RAW_ACTIONS = {
    "throttle": ("reverse", "brake", "forward"),
    "body": ("left", "straight", "right"),
    "gun": ("-10°", "-3°", "-1°", "+0°", "+1°", "+3°", "+10°"),
    "fire": ("hold", "fire"),
}
_NAMES = {"tactical": (_FEATURES, _ACTIONS), "raw": (_RAW_FEATURES, _RAW_ACTIONS)}
_OLD_REPLAY = "transitions", "observations", "next_observations"


def settings_from_format_1(settings: dict[str, Any]) -> dict[str, Any]:
    """All the settings of a saved agent or run. Those of a later format come back as they are."""
    return _SETTINGS | settings


def problem_from_format_1(problem: dict[str, Any]) -> dict[str, Any]:
    rest, design = dict(problem), None
    if name := rest.pop("actions"):
        features, branches = _NAMES[name]
        design = {"name": name, "ticks": 4, "features": features, "branches": branches}
    return rest | {"design": design, "altered_by": ()}


def replay_from_format_1(arrays: dict[str, NDArray[Any]], actions: int) -> dict[str, NDArray[Any]]:
    """It held each transition with both its observations. Now an episode's steps follow each other."""
    old, count = arrays["replay.transitions"], int(arrays["progress"]["steps"])
    order = np.arange(max(count - len(old), 0), count) % len(old)
    old, before, after = (arrays[f"replay.{part}"][order] for part in _OLD_REPLAY)
    pairs = np.zeros(
        (len(old), 2), [("action", int), ("complete", bool), ("reward", float), ("terminated", bool)]
    )
    pairs["action"], pairs["complete"] = np.column_stack([old["action"], old["next_action"]]), (True, False)
    pairs["reward"][:, 0], pairs["terminated"][:, 0] = old["reward"], old["terminated"]
    needed = np.ones(pairs.shape, bool)
    needed[:-1, 1] = (after[:-1] != before[1:]).any(axis=1)  # or else the next step begins there
    slots = len(arrays["replay.transitions"]) + 1
    steps = pairs[needed][-slots:]
    return {
        "replay.ring": np.array((len(steps) - 1, len(steps)), [("newest", int), ("filled", int)]),
        "replay.steps": steps,
        "replay.observations": np.stack([before, after], axis=1)[needed][-slots:],
        "replay.allowed": np.ones((len(steps), actions), bool),
    }
