import dataclasses
import zipfile

import pytest

from tankq.agent.agent import Agent
from tankq.agent.problem import Problem
from tankq.core.errors import TankqError
from tankq.env.robocode.installation import Installation
from tankq.env.robot import steering
from tankq.experiments.cli import main
from tankq.experiments.players import find_player
from tankq.experiments.robocode.source import robot_source

JAVA_8 = 52


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def refusal(capsys):
    """The one line with which a command is refused."""

    def run(*arguments):
        assert main(list(arguments)) == 2
        return capsys.readouterr().err.splitlines()[-1]

    return run


def test_a_jar_holds_java_8_classes_with_their_source(installation):
    assert main(["export", "champion", "--out", "robots/my-bot.JAR", "--name", "mine.lab.Tank"]) == 0
    with zipfile.ZipFile("robots/my-bot.JAR") as jar:
        assert jar.read("mine/lab/Tank.class")[7] == JAVA_8
        assert b"public class Tank extends AdvancedRobot" in jar.read("mine/lab/Tank.java")
        assert b"robot.classname=mine.lab.Tank" in jar.read("mine/lab/Tank.properties")


def test_the_source_needs_no_java(tmp_path, monkeypatch, refusal):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    assert main(["export", "fixed:3", "--out", "Bot.java"]) == 0
    assert "package tankq;" in (tmp_path / "Bot.java").read_text()
    assert "install JDK" in refusal("export", "random", "--out", "Bot.jar")
    assert [file.name for file in tmp_path.iterdir()] == ["Bot.java"]


def test_only_an_earlier_export_is_replaced(tmp_path, refusal):
    for action in (3, 4):
        assert main(["export", f"fixed:{action}", "--out", "Bot.java"]) == 0
    assert "FIXED_ACTION = 4;" in (tmp_path / "Bot.java").read_text()
    (tmp_path / "Mine.java").write_text("class Mine {}")
    assert "choose another --out" in refusal("export", "random", "--out", "Mine.java")
    assert (tmp_path / "Mine.java").read_text() == "class Mine {}"


def test_a_retuned_constant_reaches_the_robot(monkeypatch):
    monkeypatch.setattr(steering, "WALL_FEELER", 123.5)
    assert "double WALL_FEELER = 123.5;" in robot_source(find_player("random"), "mine.Bot")


@pytest.mark.parametrize(
    "name",
    [
        "",
        "Bot",
        "a..Bot",
        "a.1Bot",
        "a.Böt",
        "a.Bot;",
        "a.Bot\n",
        "new.Bot",
        "a.Wave",
        "robocode.Bot",
        "a." + "B" * 33,
    ],
)
def test_bad_names_are_refused(name, refusal):
    assert "give a name like mine.Bot" in refusal("export", "random", "--out", "Bot.jar", "--name", name)


def test_bad_file_names_are_refused(refusal):
    assert ".jar or .java" in refusal("export", "random", "--out", "Bot.zip")
    assert "Other.java" in refusal("export", "random", "--out", "Bot.java", "--name", "mine.Other")


@pytest.mark.parametrize(
    ("player", "reason"),
    [
        (lambda: find_player("surfer"), "only in the simulator"),
        (lambda: find_player("tracker"), "sample robots"),
        (lambda: find_player("random", "raw"), "raw actions"),
        (lambda: lambda sight: None, "Python code"),
        (lambda: Agent(Problem.battle("raw")), "raw actions"),
        (lambda: Agent(Problem.battle("tactical"), preset="table"), "table"),
        (lambda: Agent(Problem.battle("tactical"), q_function="state-action"), "state-action"),
        (lambda: Agent(Problem("CartPole-v1", 4, (2,))), "CartPole-v1"),
    ],
)
def test_other_players_are_refused_with_the_reason(player, reason):
    with pytest.raises(TankqError, match=f"cannot be exported.*{reason}"):
        robot_source(player(), "mine.Bot")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--opponent", "rivals"], "only in the simulator"),
        (["--opponent", "a.b;c"], "not a robot's name"),
        (["--opponent", "Bot.jar"], "class name"),
        (["--opponent", "runs/gone"], "no run at"),
        (["--robots", "gone"], "not a folder"),
    ],
)
def test_eval_refuses_bad_opponents(flags, cause, refusal):
    assert cause in refusal("eval", "random", "--engine", "robocode", *flags)


def test_a_missing_robocode_is_named(installation, tmp_path, monkeypatch, refusal):
    monkeypatch.setenv("ROBOCODE_HOME", str(tmp_path))
    assert "no Robocode in" in refusal("eval", "random", "--engine", "robocode")


def test_robocode_home_is_used(installation, tmp_path, monkeypatch):
    (tmp_path / "libs").mkdir()
    (tmp_path / "libs" / "robocode.jar").touch()
    (tmp_path / "versions.md").write_text("## Version 1.10.2 (2026)\n\n## Version 1.9.5.6 (2025)\n")
    monkeypatch.setenv("ROBOCODE_HOME", str(tmp_path))
    found = Installation.find()
    assert (found.folder, found.version) == (tmp_path.resolve(), "1.10.2")


def test_a_java_too_new_for_its_robocode_is_refused(tmp_path):
    old = Installation("java", "javac", 25, tmp_path, "", "1.9.3.9")
    with pytest.raises(TankqError, match=r"Java 25 is too new.*JDK 17"):
        old.engine_options()
    assert not any(
        "security" in option for option in dataclasses.replace(old, version="1.10.0").engine_options()
    )
