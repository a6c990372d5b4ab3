"""Imports point one way."""

import ast
from pathlib import Path

ROOT = Path(__file__).parent.parent
# A package may import those on its own line and below.
LAYERS = (
    "experiments.cli experiments.__main__",
    "experiments.bench experiments.sweeps experiments.course experiments.champion experiments.league",
    "experiments.workers",
    "experiments.robocode",
    "experiments.plots experiments.recording",
    "experiments.training",
    "experiments.evaluation",
    "experiments.players",
    "experiments.runs",
    "agent",
    "env nets",
    "core",
)
DEPTHS = {package: depth for depth, line in enumerate(LAYERS) for package in line.split()}


def depth_of(parts):
    return DEPTHS.get(".".join(parts[:2]), DEPTHS.get(parts[0]))


def imported_by(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (prefix + alias.name for alias in node.names)


def test_no_package_imports_one_above_it():
    files = (
        file for top in ("experiments", "agent", "env", "nets", "core") for file in (ROOT / top).rglob("*.py")
    )
    upward = [
        f"{file.relative_to(ROOT)} imports {name}"
        for file in files
        for name in imported_by(file)
        if name.startswith("tankq.")
        and depth_of(name.split(".")[1:]) < depth_of(file.relative_to(ROOT).with_suffix("").parts)
    ]
    assert upward == []
