import dataclasses
import zipfile
from pathlib import Path

import pytest

from tankq.agent.agent import Agent
from tankq.agent.policy import Policy
from tankq.agent.problem import Problem
from tankq.agent.settings import Settings
from tankq.core.errors import TankqError
from tankq.env.players import SCRIPTS, built_in
from tankq.env.robocode.installation import Installation
from tankq.env.robocode.robots import java_robots
from tankq.experiments.players import find_player
from tankq.experiments.robocode.identity import Identity, name_and_version
from tankq.experiments.robocode.source import robot_source

JAVA_8 = 52
AUTHOR = 'Zoë "Z" O\'Neil */ \\u000a C:\\users\nrobot.version=9 ${name} 戦車 🙂'
DESIGN = """from tankq.env import Design, Orders
design = Design(features=["distance"])
def helper(sight):
    return {}
@design.action
def go(sight):
    return Orders(ahead=helper(sight))
"""


def test_a_jar_holds_java_8_classes_with_their_source(installation, cli):
    cli("export", "fixed:3", "--out", "robots/my-bot.JAR", "--name", "mine.lab.Tank")
    with zipfile.ZipFile("robots/my-bot.JAR") as jar:
        assert jar.read("mine/lab/Tank.class")[7] == JAVA_8
        assert b"public class Tank extends robocode.AdvancedRobot" in jar.read("mine/lab/Tank.java")
        assert b"robot.classname=mine.lab.Tank\nrobot.version=1.0\n" in jar.read("mine/lab/Tank.properties")


def test_a_robot_has_a_version_an_author_and_colours_and_text_stays_text(installation, cli):
    flags = "--out", "me.Thunder_1.2.jar", "--author", AUTHOR, "--colours", "Navy,#f80", "00ff7F"
    assert "me.Thunder 1.2" in cli("export", "rammer", *flags).out
    with zipfile.ZipFile("me.Thunder_1.2.jar") as jar:
        source, properties = (
            jar.read(f"me/Thunder.{kind}").decode("ascii") for kind in ("java", "properties")
        )
    stored = dict(line.split("=", 1) for line in properties.splitlines())
    author = stored["robot.author.name"].encode().decode("unicode_escape")
    assert author.encode("utf-16", "surrogatepass").decode("utf-16") == AUTHOR
    assert stored["robot.version"] == "1.2"
    assert all(f"Color(0x{colour})" in source for colour in ("000080", "FF8800", "00FF7F"))


def test_two_jars_in_a_folder_never_share_a_name_and_a_version(cli, installation, monkeypatch):
    def compile_nothing(self, sources, classes):
        (classes / "mine").mkdir()
        (classes / "mine" / "Bot.class").touch()

    monkeypatch.setattr(Installation, "compile", compile_nothing)
    for file in ("old.jar", "new.jar", "old.jar", "Bot_2.jar"):
        cli("export", "rammer", "--out", file, "--name", "mine.Bot")
    assert {robot.name: robot.version for robot in java_robots(".")} == {
        "old.jar": "1.0",
        "new.jar": "1.1",
        "Bot_2.jar": "2",
    }
    assert "new.jar already holds mine.Bot 1.1" in cli.refuses(
        "export", "rammer", "--out", "mine.Bot_1.1.jar"
    )


@pytest.mark.parametrize(
    ("stem", "name", "meant"),
    [
        ("me.Thunder_1.2", None, ("me.Thunder", "1.2")),
        ("me.lab_2.R2_D2_v0.9b", None, ("me.lab_2.R2_D2", "v0.9b")),
        ("me.Bot_2_1.0", None, ("me.Bot_2", "1.0")),
        ("me.Thunder", None, ("me.Thunder", None)),
        ("Thunder_1.2", None, ("tankq.Thunder", "1.2")),
        ("Bot_2", None, ("tankq.Bot_2", None)),
        ("my-bot.v2", None, ("tankq.my_bot_v2", None)),
        ("me.Thunder_1.2", "you.Other", ("you.Other", "1.2")),
        ("me.Thunder_1.2", "you.Other beta", ("you.Other", "beta")),
    ],
)
def test_the_name_and_version_come_from_the_file_unless_they_are_given(stem, name, meant):
    assert name_and_version(stem, name) == meant


def test_the_source_needs_no_java(tmp_path, monkeypatch, cli):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    cli("export", "rammer", "--out", "Bot.java")
    assert "package tankq;" in Path("Bot.java").read_text()
    assert "install JDK" in cli.refuses("export", "rammer", "--out", "Bot.jar")
    assert [file.name for file in tmp_path.iterdir()] == ["Bot.java"]


def test_only_an_earlier_export_is_replaced(cli):
    for author in ("Ada", "Grace"):
        cli("export", "rammer", "--out", "Bot.java", "--author", author)
    assert "by Grace" in Path("Bot.java").read_text()
    Path("Mine.java").write_text("class Mine {}")
    assert "choose another --out" in cli.refuses("export", "random", "--out", "Mine.java")
    assert Path("Mine.java").read_text() == "class Mine {}"


@pytest.mark.parametrize(
    "name",
    [
        *("", "Bot", "a..Bot", "a.1Bot", "a.Böt", "a.Bot;", "a.Bot\n", "new.Bot", "a.Math", "a." + "B" * 33),
        *("robocode.Bot", "Robocode.Bot", "robocodefan.Bot", "java.Bot", "sun.Bot", "net.sf.robocode.Bot"),
    ],
)
def test_bad_names_are_refused(name, cli):
    assert "give a name like mine.Bot" in cli.refuses("export", "random", "--out", "Bot.jar", "--name", name)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--out", "Bot.zip"], ".jar or .java"),
        (["--out", "Bot.java", "--name", "mine.Other"], "Other.java"),
        (["--out", "me.Bot_1 2.jar"], "a version of letters"),
        (["--out", "Bot.jar", "--name", "me.Bot 1,2"], "cannot be a version"),
        (["--out", "Bot.jar", "--colours", "reddish"], "not a colour"),
        (["--out", "Bot.jar", "--colours", *["red"] * 6], "at most 5"),
    ],
)
def test_bad_flags_are_refused(flags, cause, cli):
    assert cause in cli.refuses("export", "random", *flags)


def test_every_built_in_player_exports_but_for_the_samples():
    robots = {script.robot.give_orders: script for script in SCRIPTS.values() if script.robot.exportable}
    assert all("class Bot" in robot_source(script, Identity("mine.Bot")) for script in robots.values())


@pytest.mark.parametrize(
    ("player", "reason"),
    [
        (lambda: find_player("tracker"), "sample robots"),
        (lambda: lambda sight: None, "Python code"),
        (
            lambda: Policy(Settings(q_function="state-action", hidden=1000), Problem.battle("tactical")),
            "4,000,000",
        ),
        (lambda: Agent(Problem("CartPole-v1", 4, (2,))), "CartPole-v1"),
    ],
)
def test_other_players_are_refused_with_the_reason(player, reason):
    with pytest.raises(TankqError, match=reason):
        robot_source(player(), Identity("mine.Bot"))


@pytest.mark.parametrize("expression", ["len(open(__file__).name)", "abs(complex(sight.x, sight.y))"])
def test_a_design_that_does_not_compile_or_translate_is_refused_with_its_line(expression, tmp_path):
    (tmp_path / "odd.py").write_text(DESIGN.format(expression))
    with pytest.raises(TankqError, match=r"cannot be exported.*odd\.py, line 4"):
        robot_source(built_in("random", tmp_path / "odd.py")[0], Identity("mine.Bot"))


def test_a_design_exports_as_it_was_loaded_whatever_its_file_holds_now(cli):
    Path("tank.py").write_text(DESIGN.format("111"))
    first = built_in("random", "tank.py")[0]
    Path("tank.py").write_text(DESIGN.format("222"))
    cli("export", "fixed:0", "--design", "tank.py", "--out", "Bot.java")
    assert "return 222;" in Path("Bot.java").read_text()
    assert "return 111;" in robot_source(first, Identity("mine.Bot"))
    assert "leave it out" in cli.refuses("export", "rammer", "--design", "simple", "--out", "Bot.java")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--opponent", "runs/gone"], "no run at"),
        (["--opponent", "a.B", "--robots", "gone"], "not a folder"),
    ],
)
def test_eval_refuses_bad_opponents(flags, cause, cli):
    assert cause in cli.refuses("eval", "random", "--engine", "robocode", *flags)


def test_a_missing_robocode_is_named(installation, tmp_path, monkeypatch, cli):
    monkeypatch.setenv("ROBOCODE_HOME", str(tmp_path))
    assert "no Robocode in" in cli.refuses("eval", "random", "--engine", "robocode")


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
