"""Results that do not depend on the agent, such as baselines, kept in the user's cache folder."""

import contextlib
import functools
import hashlib
import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import tankq.env
from tankq.core.archive import replace_files
from tankq.core.cache import cache_folder
from tankq.core.errors import TankqError
from tankq.env.players import Opponent, Script, mix

MAX_FILES = 2000


def cached(
    measure: Callable[[], dict[str, Any]], conditions: list[Any], opponents: Sequence[Opponent]
) -> dict[str, Any]:
    """What `measure` returns, or returned before under the same `conditions`.

    Only built-in opponents are sure to play the same way again, so nothing is kept for any other.
    """
    members, shares = mix(opponents)
    names = [
        [each.name, each.design and each.design.to_json()] for each in members if isinstance(each, Script)
    ]
    if len(names) < len(members):
        return measure()
    key = json.dumps([sources_digest(), conditions, names, shares])
    file = cache_folder().with_name("baselines") / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.json"
    with contextlib.suppress(OSError, ValueError, TypeError):
        return dict(json.loads(file.read_bytes()))
    found = measure()
    with contextlib.suppress(OSError, TankqError):  # without a cache, they are only measured again
        file.parent.mkdir(parents=True, exist_ok=True)
        replace_files({file: json.dumps(found).encode()})
        for old in sorted(file.parent.iterdir(), key=os.path.getmtime)[:-MAX_FILES]:
            old.unlink()
    return found


@functools.cache
def sources_digest() -> str:
    """A digest of the code that decides results: the robots, their rules, and how they are measured."""
    folders = Path(tankq.env.__file__).parent, Path(__file__).parent
    files = (
        file for folder in folders for file in sorted(folder.rglob("*")) if file.suffix in (".py", ".npz")
    )
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()
