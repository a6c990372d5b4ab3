"""A player as the source of a Java robot: `Template.java`, with its constants and weights filled in.

The template declares no constant of tankq's. Each upper-case name that it uses is looked up in the modules it
mirrors, so a retuned constant needs no change there.
"""

import base64
import re
import textwrap
from enum import EnumType
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from tankq.agent.policy import Policy
from tankq.core.errors import TankqError
from tankq.core.state import Array
from tankq.env import battle, geometry, rules
from tankq.env.battle import Driver
from tankq.env.players import Player, Script, name_of
from tankq.env.robot import actions, steering
from tankq.env.robot.senses import features, habits, incoming, memory, outgoing, state, tracking, waves
from tankq.nets import activations

SIGNATURE = "Exported by tankq"
MAX_NAME_LENGTH = 32  # Robocode's limit, for the package and for the class
WEIGHTS_LINE = 4000  # characters: Java limits a string to 64 KB, and so too the method that lists the strings

_MIRRORED = (
    *(geometry, rules, state, memory, habits, tracking, waves, incoming, outgoing, features),
    *(steering, actions, battle, activations),
)
_TEMPLATE = Path(__file__).with_name("Template.java").read_text("ascii")
_CODE = re.sub(r"//.*|/\*[\s\S]*?\*/|\$\{\w+\}", "", _TEMPLATE)  # without comments and placeholders
_WORDS = set(re.findall(r"\w+", _CODE))
_CONSTANTS = set(re.findall(r"\b[A-Z][A-Z\d_]+\b|\b[A-Z]\w+(?=\.[A-Z])", _CODE))  # as in BINS, or Aim.LINEAR
_RESERVED = re.compile(
    "abstract|assert|boolean|break|byte|case|catch|char|class|const|continue|default|do|double|else|enum|"
    "extends|false|final|finally|float|for|goto|if|implements|import|instanceof|int|interface|long|native|new|"
    "null|package|private|protected|public|return|short|static|strictfp|super|switch|synchronized|this|throw|"
    "throws|transient|true|try|void|volatile|while"
)


def robot_source(player: Player, name: str) -> str:
    """One file, which needs nothing but Robocode. `name` is the robot's package and class."""
    check_name(name)
    own, weights = _brain(player)
    known = {key: value for module in _MIRRORED for key, value in vars(module).items()} | _tables() | own
    declarations = [_declare(key, value) for key, value in known.items() if key in _CONSTANTS]
    text = base64.b64encode(weights.astype(">f4").tobytes()).decode()
    lines = (text[start : start + WEIGHTS_LINE] for start in range(0, len(text), WEIGHTS_LINE))
    package, _, class_name = name.rpartition(".")
    return Template(_TEMPLATE).substitute(
        signature=SIGNATURE,
        package=package,
        name=class_name,
        constants="\n".join(declarations).lstrip(),
        weights="".join(f',\n"{line}"' for line in lines),
    )


def check_name(name: str) -> None:
    package, _, class_name = name.rpartition(".")
    if not re.fullmatch(r"([A-Za-z]\w*\.)+[A-Za-z]\w*", name, re.ASCII):
        fault = "it must be a package and a class, each of letters, digits and _, starting with a letter"
    elif max(len(package), len(class_name)) > MAX_NAME_LENGTH:
        fault = f"Robocode allows {MAX_NAME_LENGTH} characters each for the package and the class"
    elif re.match(r"javax?\.|robocode|net\.sf\.robocode", name):
        fault = "that package is Java's or Robocode's own"
    elif class_name in _WORDS or any(map(_RESERVED.fullmatch, name.split("."))):
        fault = "Java or the robot's own code already uses that word"
    else:
        return
    raise TankqError(f"{name!r} cannot be a robot's name, as {fault}: give a name like mine.Bot.")


def _brain(player: Player) -> tuple[dict[str, Any], Array]:
    """The constants that say how this player picks its actions, and its weights."""
    _require_exportable(player)
    if isinstance(player, Script):  # the network is left empty
        own = {"DRIVER": player.driver, "FIXED_ACTION": player.number, "PLACES": np.empty(0, int)}
        own |= {"TERMS": np.empty((0, 0), int), "HIDDEN": 0, "OUTPUTS": 0, "LAYER_NORM": False}
        return own | {"HIDDEN_ACTIVATION": 0, "OUTPUT_ACTIVATION": 0}, np.empty(0)
    assert isinstance(player, Policy)
    q = player.q.network
    spec, hidden_weights, output_weights = q.layers.spec, q.layers.hidden_weights, q.layers.output_weights
    own = {"DRIVER": Driver.POLICY, "FIXED_ACTION": 0, "PLACES": q.places, "TERMS": q.terms}
    own |= {
        "HIDDEN": hidden_weights.shape[1],
        "OUTPUTS": len(output_weights),
        "LAYER_NORM": spec.layer_norm,
    }
    own |= {"HIDDEN_ACTIVATION": spec.hidden.kind, "OUTPUT_ACTIVATION": spec.output.kind}
    return own, np.concatenate([hidden_weights.ravel(), output_weights.ravel()])


def _require_exportable(player: Player) -> None:
    if isinstance(player, Script) and player.driver == Driver.SAMPLE:
        reason = "it is one of Robocode's own sample robots"
    elif isinstance(player, Script) and player.driver == Driver.RIVAL:
        reason = "the rivals exist only in the simulator"
    elif not isinstance(player, Script | Policy):
        reason = "it is Python code"
    elif isinstance(player, Policy) and player.problem.actions is None:
        reason = f"it was made for {player.problem}, not the battle's built-in features and actions"
    elif player.actions != "tactical":
        reason = f"it plays with {player.actions} actions"
    elif isinstance(player, Policy) and player.settings.q_function not in ("branches", "flat"):
        reason = f"its Q-function is of the {player.settings.q_function} kind"
    else:
        return
    raise TankqError(
        f"{name_of(player)} cannot be exported to Robocode, as {reason}: give champion, random, fixed:N, "
        "or a battle run with the default actions and a network from state to Q-values."
    )


def _tables() -> dict[str, Any]:
    """The dictionaries, in forms that Java can read."""
    tables: dict[str, Any] = {"TRAITS": list(habits.TRAITS.values())}
    for table, (trust, depth) in memory.TABLES.items():
        tables |= {f"{table.upper()}_TRUST": np.array(trust, float), f"{table.upper()}_DEPTH": depth}
    return tables


def _declare(name: str, value: Any) -> str:
    """An enum or a named tuple becomes an interface of numbers, and anything else a field."""
    if isinstance(value, EnumType) or hasattr(value, "_asdict"):
        members: Any = value.__members__ if isinstance(value, EnumType) else value._asdict()
        line = f"interface {name} {{ int {', '.join(f'{key}={int(at)}' for key, at in members.items())}; }}"
    else:
        array = np.asarray(value)
        kind = {"b": "boolean", "i": "int", "u": "int", "f": "double"}[array.dtype.kind] + "[]" * array.ndim
        literal = str(array.tolist()).lower().replace("[", "{").replace("]", "}")
        line = f"static final {kind} {name} = {literal};"
    return textwrap.fill(line, 110, initial_indent=" " * 4, subsequent_indent=" " * 8, break_on_hyphens=False)
