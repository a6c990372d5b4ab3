"""Imports point one way, from the top of each list down. Packages on one line may not import each other."""

import ast
from pathlib import Path

ROOT = Path(__file__).parent.parent
LAYERS = {
    "": ("experiments", "agent", "env nets", "core"),
    "experiments": (
        *("cli", "bench champion league", "sweeps", "course", "workers", "robocode", "recording", "plots"),
        *("training", "evaluation", "players", "runs"),
    ),
}


def imports_of(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def upward_imports(folder, layers):
    depth = {name: at for at, layer in enumerate(layers) for name in layer.split()}
    prefix = f"tankq.{folder}." if folder else "tankq."
    for package in depth:
        for file in sorted((ROOT / folder / package).rglob("*.py")):
            for module in imports_of(file):
                target = module.removeprefix(prefix).partition(".")[0]
                if module.startswith(prefix) and target != package and depth[target] <= depth[package]:
                    yield f"{file.relative_to(ROOT).as_posix()} imports {module}"


def test_imports_point_one_way():
    assert not [fault for folder, layers in LAYERS.items() for fault in upward_imports(folder, layers)]


def test_every_package_of_experiments_has_its_layer():
    packages = {file.parent.name for file in ROOT.glob("experiments/*/*.py")}
    assert packages == {name for layer in LAYERS["experiments"] for name in layer.split()}


def test_an_upward_import_is_noticed():
    assert any("env/battle.py imports tankq.core" in fault for fault in upward_imports("", ("core", "env")))
