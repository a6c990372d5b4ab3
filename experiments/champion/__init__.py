"""Making the shipped champion."""

import contextlib
import sys
from collections.abc import Iterator

from tankq.agent.agent import Agent
from tankq.core.errors import TankqError
from tankq.env.players import is_built_in
from tankq.experiments.runs.saved import agent_file, config_of


def champion_bytes(name: str) -> bytes:
    """A run's weights, and the settings that `--init champion` takes over, without the names of its files."""
    config = config_of(name)
    opponents = tuple(filter(is_built_in, config.opponent)) or ("rivals",)
    kept = config.changed({"opponent": opponents, "init": ""})
    checkpoint = Agent.load(agent_file(name)).frozen().checkpoint()
    return checkpoint._replace(notes={"config": kept.as_dict()}).to_bytes()


@contextlib.contextmanager
def one_line_errors() -> Iterator[None]:
    """Ends a script as the `tankq` command ends: on bad input or Ctrl-C, with no traceback."""
    try:
        yield
    except (TankqError, OSError) as error:
        sys.exit(f"tankq: {error}")
    except KeyboardInterrupt:
        sys.exit("Stopped.")
