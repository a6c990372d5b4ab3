"""Packing a robot's source into the jar that Robocode loads."""

import io
import tempfile
import zipfile
from pathlib import Path

from tankq.env.robocode.installation import Installation
from tankq.experiments.robocode.source import SIGNATURE


def robot_jar(source: str, name: str, installation: Installation) -> bytes:
    """The classes, the source, and the properties by which Robocode knows the robot."""
    place = name.replace(".", "/")
    properties = {
        "robot.classname": name,
        "robot.version": "1.0",
        "robot.description": SIGNATURE,
        "robot.java.source.included": "true",
        "robocode.version": installation.version,
    }
    buffer = io.BytesIO()
    with tempfile.TemporaryDirectory(prefix="tankq-") as folder, zipfile.ZipFile(buffer, "w") as jar:
        file = Path(folder, f"{place}.java")
        file.parent.mkdir(parents=True)
        file.write_text(source, "ascii")
        file.with_suffix(".properties").write_text("".join(f"{k}={v}\n" for k, v in properties.items()))
        installation.compile([file], Path(folder))
        for member in sorted(file.parent.iterdir()):
            jar.write(member, member.relative_to(folder), zipfile.ZIP_DEFLATED)
        jar.comment = SIGNATURE.encode()
    return buffer.getvalue()
