"""tankq trust"""

from dataclasses import dataclass

import tyro

from tankq.core.errors import TankqError
from tankq.experiments.cli.flags import parse


@dataclass(frozen=True)
class Flags:
    """Let someone else's run execute its design, its opponents and its env. Read their code first.

    It can do anything that you can. If it changes, it has to be trusted again.
    """

    runs: tyro.conf.Positional[tuple[str, ...]] = ()
    """Run folders, or saved agents."""


def main(arguments: list[str]) -> None:
    flags = parse(Flags, "trust", arguments)
    if not flags.runs:
        raise TankqError("There is nothing to trust: name at least one run folder.")

    from tankq.core.console import results
    from tankq.experiments.runs.defaults import saved_code

    for name, found in [(name, saved_code(name)) for name in flags.runs]:
        for code in found:
            code.trust()
        labels = ", ".join(dict.fromkeys(code.label for code in found))
        results.print(f"{name} may now run {labels}." if found else f"{name} runs no code that is here.")
