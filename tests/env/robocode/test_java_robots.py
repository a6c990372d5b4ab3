"""Finding Java robots. Nothing here starts Robocode."""

import pytest

from tankq.core.errors import TankqError
from tankq.env.robocode.installation import zipped
from tankq.env.robocode.robots import is_java, java_robots


def jar(*class_names, version="1.0", **others):
    files = dict(others)
    for name in class_names:
        place = name.replace(".", "/")
        files[f"{place}.class"] = bytes.fromhex("cafebabe00000034")
        files[f"{place}.properties"] = f"robot.classname={name}\r\nrobot.version = {version}\r\n".encode()
    return zipped(files)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    jars = {
        "one.JAR": jar("a.One"),
        "pair.jar": jar("b.Left", "b.Right"),
        "old.jar": jar("c.Twin", version="0.9"),
        "new.jar": jar("c.Twin"),
        "text.jar": b"not found",
        "library.jar": jar(readme=b""),
        "team.jar": jar("d.Leader", **{"d/All.team": b""}),
        "._one.jar": b"",
    }
    for name, contents in jars.items():
        (tmp_path / name).write_bytes(contents)
    return tmp_path


def test_a_jar_gives_the_robots_that_it_declares(folder):
    (robot,) = java_robots("one.JAR")
    assert (robot.name, robot.class_name, robot.version, robot.java_version) == ("one.JAR", "a.One", "1.0", 8)
    assert [robot.name for robot in java_robots("pair.jar")] == ["pair.jar:b.Left", "pair.jar:b.Right"]
    assert [robot.class_name for robot in java_robots("pair.jar:B.right")] == ["b.Right"]


def test_a_folder_lists_its_bad_jars_with_the_good(folder):
    robots = java_robots(".")
    assert [robot.name for robot in robots if robot.flaw] == ["library.jar", "team.jar", "text.jar"]
    assert len(robots) == 8


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("text.jar", "not a jar"),
        ("library.jar", "holds no robot"),
        ("team.jar", "holds a team"),
        ("missing.jar", "check the path"),
        ("pair.jar:b.Middle", "choose from b.Left, b.Right"),
        ("One.class", "class name"),
    ],
)
def test_a_bad_file_is_refused(folder, name, cause):
    with pytest.raises(TankqError, match=cause):
        java_robots(name)


def test_a_class_name_is_found_in_jars_and_among_the_samples(installation, folder):
    assert java_robots("A.one*", folder)[0].class_name == "a.One"
    assert java_robots("c.Twin 0.9", folder)[0].version == "0.9"
    assert java_robots("sample.target", folder)[0].class_name == "sample.Target"
    with pytest.raises(TankqError, match=r"Several robots .*new\.jar.*old\.jar"):
        java_robots("c.Twin", folder)
    with pytest.raises(TankqError, match=r"did you mean 'b\.Right'"):
        java_robots("b.Rigt", folder)


def test_which_names_are_java(folder):
    (folder / "empty").mkdir()
    assert all(map(is_java, ["x/missing.jar", "pair.jar:b.Left", "me.Bot 1.2", "."]))
    assert not any(map(is_java, ["empty", "runs/a.b", "agent.npz", "bot.py", "bot.py:Bot", "surfer"]))
