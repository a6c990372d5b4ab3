"""tankq trust"""

from dataclasses import dataclass

import tyro

from tankq.core.console import quoted, results
from tankq.core.errors import TankqError
from tankq.experiments.cli.flags import parse
from tankq.experiments.runs.saved import header_of, run_of, saved_code
from tankq.experiments.runs.trust import design_code


@dataclass(frozen=True)
class Flags:
    """Let someone else's run execute its design, its opponents and its env, as they are now.

    That code can do anything that you can, so read it first.
    """

    runs: tyro.conf.Positional[tuple[str, ...]] = ()
    """Run folders, or saved agents."""
    show: bool = False
    """Only print the code."""


def main(arguments: list[str]) -> None:
    flags = parse(Flags, "trust", arguments)
    if not flags.runs:
        raise TankqError("There is nothing to trust: name at least one run folder.")
    for name, needed in {name: saved_code(name) for name in flags.runs}.items():
        if not needed:
            results.print(f"{name} runs no code that is here.")
        elif flags.show:
            for code in needed:
                texts = (f"--- {file}\n{text}" for file, text in code.files.items())
                results.print(f"=== {code.label}", *texts, sep="\n")
        else:
            _require_true_copy(name)
            for code in needed:
                code.trust()
            results.print(f"{name} may now run {', '.join(dict.fromkeys(code.label for code in needed))}.")


def _require_true_copy(name: str) -> None:
    """What runs is the design inside the checkpoint, and the user may have read the copy beside it."""
    run = run_of(name)
    if run and run.design_folder.exists() and run.agent_file.exists():
        for code in design_code(header_of(name).get("problem", {})):
            for file, text in code.files.items():
                copy = run.design_folder / file
                if not copy.is_file() or copy.read_text("utf-8", "replace") != text:
                    raise TankqError(
                        f"{copy} is not the code that {name} would run: read that with "
                        f"`tankq trust {quoted(name)} --show`, and delete the copy if you trust it."
                    )
