"""Packing a robot into the jar that Robocode loads."""

import io
import tempfile
import zipfile
from pathlib import Path

from tankq.env.players import Player
from tankq.env.robocode.installation import Installation, zipped
from tankq.experiments.robocode.identity import Identity
from tankq.experiments.robocode.source import SIGNATURE, robot_source
from tankq.experiments.robocode.translator.text import ascii_escaped

_ESCAPED = str.maketrans({"\\": "\\\\", "\n": "\\n"})


def robot_jar(player: Player, identity: Identity, installation: Installation | None = None) -> bytes:
    """A jar of the classes, the source, and the properties by which Robocode knows the robot."""
    source, place = robot_source(player, identity), identity.name.replace(".", "/")
    installation = installation or Installation.find()
    properties = {
        "robot.classname": identity.name,
        "robot.version": identity.version,
        "robot.author.name": identity.author.strip(),
        "robot.description": SIGNATURE,
        "robot.java.source.included": "true",
        "robocode.version": installation.version,
    }
    lines = "".join(f"{key}={text.translate(_ESCAPED)}\n" for key, text in properties.items() if text)
    files = {f"{place}.properties": ascii_escaped(lines).encode(), f"{place}.java": source.encode()}
    with tempfile.TemporaryDirectory(prefix="tankq-") as folder:
        file = Path(folder, f"{identity.class_name}.java")
        file.write_text(source, "ascii")
        installation.compile([file], Path(folder))
        for compiled in sorted(Path(folder).rglob("*.class")):
            files[compiled.relative_to(folder).as_posix()] = compiled.read_bytes()
    jar = io.BytesIO(zipped(files))
    with zipfile.ZipFile(jar, "a") as signed:
        signed.comment = SIGNATURE.encode()
    return jar.getvalue()
