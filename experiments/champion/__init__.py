"""Making the shipped champion."""

from tankq.agent.agent import Agent
from tankq.env.players import is_built_in
from tankq.experiments.runs.saved import agent_file, config_of


def champion_bytes(name: str) -> bytes:
    """A run's weights, and the settings that `--init champion` takes over, without the names of its files."""
    config = config_of(name)
    opponents = tuple(filter(is_built_in, config.opponent)) or ("rivals",)
    kept = config.changed({"opponent": opponents, "init": ""})
    return (
        Agent.load(agent_file(name))
        .frozen()
        .checkpoint()
        ._replace(notes={"config": kept.as_dict()})
        .to_bytes()
    )
