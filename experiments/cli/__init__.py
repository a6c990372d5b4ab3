"""The `tankq` command: finds the subcommand, and turns bad input into one line and an exit code."""

import importlib
import io
import os
import sys

from tankq.core.errors import TankqError, unknown_name

COMMANDS = {
    "train": "Train an agent, into a run folder",
    "watch": "Watch a battle in a window, or record it",
    "plot": "Plot the learning curves of runs",
    "eval": "Measure a player beside the baselines, here or in real Robocode",
    "export": "Turn a player into a robot for real Robocode",
    "xor": "Train the network on XOR",
    "fit": "Fit a network to a lookup table",
    "table": "Write a run's lookup table as CSV",
    "sweep": "Train a grid of settings, and rank them",
    "study": "Run a ready-made sweep",
    "bench": "Measure speed beside other tools",
}
BAD_INPUT, INTERRUPTED = 2, 130


def main(arguments: list[str] | None = None) -> int:
    command, *rest = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # tankq never uses BLAS, whose threads slow the start
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every console can show ε
    try:
        if command in ("-h", "--help"):
            lines = (f"  {name:8}{purpose}" for name, purpose in COMMANDS.items())
            print("usage: tankq COMMAND [--help]\n\nTrain a robot tank by Q-learning.\n", *lines, sep="\n")
        elif command == "--version":
            print("tankq", importlib.import_module("importlib.metadata").version("tankq"))
        elif command.lower() in COMMANDS:
            importlib.import_module(f"tankq.experiments.cli.commands.{command.lower()}").main(rest)
        else:
            raise unknown_name("command", command, COMMANDS)
    except (TankqError, OSError) as error:
        remedy = (
            "" if isinstance(error, TankqError) else ". Check the path, its permissions and the free space."
        )
        print("tankq:", *str(error).split(), end=f"{remedy}\n", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0
