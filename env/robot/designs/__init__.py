"""Finding a design's robot: a built-in one, a user's own, or the one that a saved agent names.

A user's design passes through these modules:

    sources    reads and runs its file, with the helpers beside it
    design     collects its functions
    building   makes its robot, with each function ready to run as Python
    compiling  compiles them, with the help of copying, overloads and diagnosis
"""

import dataclasses
import functools
import hashlib
import pkgutil
import sys
from pathlib import Path, PurePath

from tankq.core.errors import TankqError, unknown_name
from tankq.env.robot.designs.design import Design
from tankq.env.robot.designs.sources import read_sources, run_sources, write_sources
from tankq.env.robot.interface import DesignInfo, Robot
from tankq.env.robot.python_robots import FAULTS, robot_failure
lazy from tankq.env.robot.designs.building import build, fingerprint_of

AnyDesign = str | PurePath | Design | DesignInfo | Robot  # not a `type` statement, for isinstance

BUILT_IN = {
    "tactical": "tankq.env.robot.assembly:TACTICAL",
    "raw": "tankq.env.robot.assembly:RAW",
    "duel": "tankq.env.robot.duel.design:DUEL",
}
EXAMPLES = {"simple": Path(__file__).with_name("simple.py")}  # built in too, but written as a user's would be
DESIGN_NAMES = (*BUILT_IN, *EXAMPLES)

_LOADED: dict[str, Robot] = {}  # users' designs that this process has run, by digest


class UntrustedDesign(TankqError):
    """A saved agent needs code that the user has not asked to run."""


def find_design(design: AnyDesign) -> Robot:
    """The robot of a name, a file or a `Design`. A saved agent's `DesignInfo` is looked up, never run."""
    if isinstance(design, Robot):
        return design
    if isinstance(design, DesignInfo):
        return _saved(design)
    if isinstance(design, Design):
        return _from_object(design)
    if not isinstance(design, str | PurePath):
        raise TankqError(
            f"{design!r} is not a design: give a Design, a .py file or one of {', '.join(DESIGN_NAMES)}."
        )
    if is_built_in_design(design):
        return _built_in(str(design).strip().lower())
    file = Path(design).expanduser()
    if file.suffix.lower() != ".py" and not file.is_file():
        if Path(f"{file}.py").is_file():
            raise TankqError(f"Unknown design '{design}': did you mean the file '{design}.py'?")
        raise unknown_name("design", str(design), (*DESIGN_NAMES, "FILE.py"))
    if str(file.parent.absolute()) not in sys.path:  # for imports inside its functions
        sys.path.append(str(file.parent.absolute()))
    return _from_sources(read_sources(file), file.parent)


def is_built_in_design(design: object) -> bool:
    return isinstance(design, str) and design.strip().lower() in DESIGN_NAMES


def trust_design(info: DesignInfo, folder: Path | None = None) -> Robot:
    """Run the code that a saved agent carries. Errors name its files as if they were in `folder`."""
    if info.sources and info.digest not in _LOADED:
        _LOADED[info.digest] = _from_sources(info.sources, folder or Path(f"design-{info.digest[:8]}"))
    return _saved(info)


def write_design(info: DesignInfo, folder: Path) -> Path:
    """Write a user's design and its helpers into a folder, and return the design's file."""
    return write_sources(info.sources, folder)


@functools.cache
def _built_in(name: str) -> Robot:
    if name in BUILT_IN:
        robot: Robot = pkgutil.resolve_name(BUILT_IN[name])
    else:
        robot = _build(_run(read_sources(EXAMPLES[name]), EXAMPLES[name].parent), name, "", {})
    return dataclasses.replace(robot, recipe=(find_design, (name,)))


def _saved(info: DesignInfo) -> Robot:
    robot = None
    if info.digest:
        robot = _already_run(info)
    elif info.name in DESIGN_NAMES:
        robot = _built_in(info.name)
    if robot is None or robot.info != info:
        raise TankqError(
            f"The agent was made for other features or actions than the design {info.name} has here: "
            "use the version that trained it."
        )
    return robot


def _already_run(info: DesignInfo) -> Robot:
    """A design has one digest as a file and another as an imported `Design`, so its text is compared too."""
    if info.digest in _LOADED:
        return _LOADED[info.digest]
    for robot in _LOADED.values():
        if info.sources and robot.design.sources == info.sources:
            return robot
    raise UntrustedDesign(
        f"The agent's design, {info.name}, is code that has not been run here: give it to the env, "
        "or if you trust it, call tankq.env.trust_design(agent.design)."
    )


def _from_object(design: Design) -> Robot:
    name, digest = next(iter(design.sources), "custom"), fingerprint_of(design) or f"{id(design):x}"
    robot = _build(design, name, digest, design.sources)
    robot = _LOADED[digest] = dataclasses.replace(robot, recipe=(find_design, (design,)))
    return robot


def _from_sources(sources: dict[str, str], folder: Path) -> Robot:
    digest = hashlib.sha256(ascii(sources).encode()).hexdigest()
    robot = _build(_run(sources, folder), next(iter(sources)), digest, sources)
    robot = _LOADED[digest] = dataclasses.replace(robot, recipe=(trust_design, (robot.info, folder)))
    return robot


def _run(sources: dict[str, str], folder: Path) -> Design:
    """Run a design's file, and find the `Design` that it makes."""
    file = folder / next(iter(sources))
    try:
        names = vars(run_sources(sources, folder))
    except FAULTS as error:
        raise robot_failure(str(file), error, "design") from error
    designs = {name: value for name, value in names.items() if isinstance(value, Design)}
    if "design" not in designs and len(designs) != 1:
        raise TankqError(f"{file} does not say which design is meant: give it a line `design = Design(...)`.")
    return designs.get("design") or designs.popitem()[1]


def _build(design: Design, name: str, digest: str, sources: dict[str, str]) -> Robot:
    return build(design, design.info(name, digest, sources))
