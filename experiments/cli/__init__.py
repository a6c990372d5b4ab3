"""The `tankq` command: finds the subcommand, and turns bad input into one line and an exit code."""

import gc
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
    "design": "Print a design of a tank, to make your own",
    "trust": "Let someone else's run execute its code",
    "xor": "Train the network on XOR",
    "fit": "Fit a network to a lookup table",
    "table": "Write a run's lookup table as CSV",
    "sweep": "Train a grid of settings, and rank them",
    "study": "Run a ready-made sweep",
    "league": "Play everyone against everyone, and rank them",
    "bench": "Measure speed beside other tools",
}
BAD_INPUT, INTERRUPTED, BROKEN_PIPE = 2, 130, 141


def main(arguments: list[str] | None = None) -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # tankq never uses BLAS, whose threads slow the start
    gc.set_threshold(200_000)  # compiling makes so many objects that frequent collections would slow it
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Not every file name is UTF-8, and not every console can show ε.
            stream.reconfigure(errors="surrogateescape" if stream.encoding == "utf-8" else "replace")
    try:
        try:
            _run(*(sys.argv[1:] if arguments is None else arguments))
        finally:
            sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE
    except (TankqError, OSError) as error:
        remedy = (
            "" if isinstance(error, TankqError) else ". Check the path, its permissions and the free space."
        )
        print("tankq:", *str(error).split(), end=f"{remedy}\n", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0


def _run(command: str = "--help", *arguments: str) -> None:
    if command == "help" and arguments:
        _run(arguments[0], "--help")
    elif command in ("-h", "--help", "help"):
        lines = (f"  {name:8}{purpose}" for name, purpose in COMMANDS.items())
        print("usage: tankq COMMAND [--help]\n\nTrain a robot tank by Q-learning.\n", *lines, sep="\n")
    elif command == "--version":
        print("tankq", importlib.import_module("importlib.metadata").version("tankq"))
    elif command.lower() in COMMANDS:
        importlib.import_module(f"tankq.experiments.cli.commands.{command.lower()}").main(list(arguments))
    else:
        raise unknown_name("command", command, COMMANDS)
