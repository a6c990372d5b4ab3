"""Users' designs. Each new one takes a second or two to compile, so the tests share a few."""

import math
import pickle
import random
import re
import sys
import textwrap

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tankq.agent import Agent
from tankq.core.errors import TankqError
from tankq.core.jit import checked_kernel, entry
from tankq.env import Design, Event, Orders, TankBattle, trust_design
from tankq.env.match import Match
from tankq.env.players import built_in
from tankq.env.robot import designs
from tankq.env.robot.designs import EXAMPLES, UntrustedDesign, building, find_design
from tankq.env.robot.designs.compiling import NotCompiled

HEADER = "import math\nfrom tankq.env import Design, Orders\ndesign = Design()\n"
POWERS = [0.5, 1, 3]


def write(folder, body, name="tank.py"):
    (folder / name).write_text(HEADER + textwrap.dedent(body).lstrip("\n"))
    return folder / name


def rounds(design, count=3, opponent="rammer", **options):
    """The observations and rewards of seeded random actions, with each round's result."""
    env, generator = TankBattle(opponent, design=design, **options), np.random.default_rng(0)
    rows, results = [[*env.reset(seed=0)[0], 0]], []
    while len(results) < count:
        observation, reward, terminated, truncated, info = env.step(generator.integers(env.action_space.n))
        rows.append([*observation, reward])
        if terminated or truncated:
            results.append(info)
            env.reset()
    return np.array(rows), results


def in_python(design, monkeypatch):
    def refuse(*_):
        raise NotCompiled("for a test")

    with monkeypatch.context() as patch:
        patch.setattr(building, "compile_design", refuse)
        patch.setattr(building, "_KERNELS", {})
        return find_design(design)


def side_on(sight, way=1):
    return math.remainder(sight.enemy.bearing + way * math.pi / 2, math.tau)


def thorough_design():
    """Uses all of `Sight` and `Orders`, in the ways that people write them."""
    design = Design(ticks=8, features=["gun_ready", "hit_rate"])
    design.feature(lambda sight: sight.step.action, high=5, name="action")
    design.feature(lambda sight: sight.step.dealt, low=0, high=100, name="dealt")
    design.feature(lambda sight: sight.step.taken, low=0, high=100, name="taken")
    design.feature(lambda sight: sight.step.lead, low=-100, high=100, name="lead")
    design.feature(lambda sight: sight.step.wall_hits > 0, name="bumped")
    design.feature(lambda sight: sight.step.outcome, name="outcome")
    design.feature(lambda sight: sight.scan.energy if sight.scan else -1, high=200, name="scanned")

    @design.feature(low=0, high=20)
    def idioms(sight):
        hits = sum(event.power for event in sight.events if event.kind is Event.HIT_BY_BULLET)
        walls = any(event.kind is not Event.HIT_ROBOT for event in sight.events)
        place = np.clip(math.dist((sight.x, sight.y), (400, 300)), 0, 2) + math.fmod(-sight.x, 2)
        return (
            hits + walls + place + (not sight.scan) + 2 * (not sight.events) + math.isclose(sight.velocity, 8)
        )

    @design.feature
    def rammed(sight):
        for event in sight.events:
            if event.kind in (Event.HIT_ROBOT, Event.HIT_WALL):
                return event.bearing / math.pi
        return len(sight.events) / 4 if sight.events else -1

    @design.action
    def circle(sight):
        return Orders(ahead=100, turn=side_on(sight), fire=2 if sight.enemy.distance < 200 else None)

    @design.action
    def shoot(sight):
        if sight.scan is None:
            return None
        orders = Orders(
            turn_gun=math.remainder(sight.heading + sight.scan.bearing - sight.gun_heading, math.tau)
        )
        if abs(orders.turn_gun) < 0.1:
            orders.fire = POWERS[sight.time % len(POWERS)]
        return orders

    @design.action
    def look_away(sight):
        return Orders(-50, turn_radar=0.1, max_velocity=min([4, 6, 8]))

    @design.reward
    def reward(sight):
        return sight.step.dealt

    return design


def test_a_design_compiles_and_plays_as_it_does_in_python(monkeypatch):
    compiled, plain = find_design(thorough_design()), in_python(thorough_design(), monkeypatch)
    assert (compiled.python_reason, plain.python_reason) == ("", "for a test")
    (rows, results), (plain_rows, plain_results) = rounds(compiled), rounds(plain)
    np.testing.assert_allclose(rows, plain_rows, atol=1e-6)
    assert results == plain_results
    assert (rows.std(axis=0) > 0).all()


def test_the_step_that_features_see_is_the_step_that_was_played():
    env = TankBattle("rammer", design=thorough_design())
    env.reset(seed=1)
    totals, ended, actions = np.zeros(4), False, random.Random(0)
    while not ended:
        observation, reward, ended, _, info = env.step(action := actions.randrange(2))
        seen = {
            name: low + (value + 1) / 2 * (high - low)
            for name, value, (low, high) in zip(
                env.feature_names, observation, env.design.ranges, strict=True
            )
        }
        assert (seen["action"], seen["outcome"]) == pytest.approx((action, info.get("outcome", 0)), abs=1e-4)
        totals += reward, seen["dealt"], seen["taken"], seen["lead"]
    world = env.match.battle.world
    lead = world.tanks[0].energy - world.tanks[1].energy
    assert totals == pytest.approx([world.scores[0].dealt] * 2 + [world.scores[1].dealt, lead], abs=0.01)
    assert world.scores[0].dealt > 0


@checked_kernel
def remainder(x, y):
    return math.remainder(x, y)


compiled_remainder = entry(lambda x, y: remainder(x, y))


@given(
    st.floats(-1e9, 1e9) | st.sampled_from([1.0, 3.0, -5.0, math.pi]), st.sampled_from([2.0, -0.3, math.tau])
)
def test_the_compiled_remainder_is_pythons(x, y):
    assert compiled_remainder(x, y) == math.remainder(x, y)


def test_what_a_design_leaves_out_is_built_in():
    assert find_design(Design()).design == find_design("tactical").design
    np.testing.assert_array_equal(rounds(Design())[0], rounds("tactical")[0])


def test_a_feature_means_the_same_whatever_else_is_chosen():
    chosen = ["wave_threat_3", "enemy_energy"]
    places = [*map(find_design("tactical").design.features.index, chosen), -1]
    np.testing.assert_array_equal(rounds(Design(features=chosen))[0], rounds("tactical")[0][:, places])


def test_a_seat_holds_only_the_blocks_that_it_uses():
    match = Match(built_in("random", "simple")[0], "sittingduck")
    match.start_battle(0)
    assert max(seat.memory.nbytes for seat in match.seats) < 5000


@pytest.mark.parametrize("statement", ["import parts", "lazy import parts"])
def test_an_edit_to_a_helper_or_a_constant_never_runs_stale_code(tmp_path, statement):
    file = write(tmp_path, f"{statement}\ndesign.feature(lambda sight: parts.level(), name='level')")
    for level in 0.25, 0.75:
        (tmp_path / "parts.py").write_text(f"LEVEL = {level}\ndef level(): return LEVEL\n")
        env = TankBattle(design=file)
        assert env.reset(seed=0)[0] == [level]
        assert not env.match.robot.python_reason
    assert list(env.design.sources) == ["tank.py", "parts.py"]


def test_a_script_may_import_its_helpers_lazily(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    script = HEADER + "lazy from late import level\ndesign.feature(lambda sight: level(), name='level')"
    for level in 0.25, 0.125:
        (tmp_path / "late.py").write_text(f"def level(): return {level}\n")
        exec(script, names := {"__name__": "script"})
        env = TankBattle(design=names["design"])
        assert env.reset(seed=0)[0] == [level]
        assert not env.match.robot.python_reason
        del sys.modules["late"]


def test_a_design_that_cannot_compile_runs_as_python_and_names_the_line(tmp_path, capsys):
    body = """
        SIZES = {"big": 0.5}
        def size():
            return SIZES["big"]
        @design.feature
        def constant(sight):
            return size()
    """
    env = TankBattle(design=write(tmp_path, body))
    assert env.reset(seed=0)[0] == [0.5]
    (line,) = capsys.readouterr().err.splitlines()
    assert 'tank.py, line 6, cannot be compiled: return SIZES["big"]' in line
    assert env.match.robot.python_reason in line


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("print(f'{sight.x:.1f}')", r"tank.py, line 6, cannot be compiled: print\(f"),
        ("return Orders", "something in the function odd, at .*tank.py, line 4, cannot be compiled"),
    ],
)
def test_the_reason_for_running_as_python_is_as_near_as_numba_can_tell(tmp_path, statement, reason):
    robot = find_design(write(tmp_path, f"@design.action\ndef odd(sight):\n    {statement}"))
    assert re.search(reason, robot.python_reason)


def test_helpers_in_packages_are_part_of_a_design(tmp_path):
    (tmp_path / "parts").mkdir()
    helpers = {"parts/__init__.py": "", "parts/a.py": "from .b import *", "parts/b.py": "LEVEL = 1"}
    for name, text in (helpers | {"parts/unused.py": ""}).items():
        (tmp_path / name).write_text(text)
    sources = find_design(write(tmp_path, "from parts.a import LEVEL")).design.sources
    assert set(sources) == {"tank.py", *helpers}


def test_a_file_named_without_its_ending_is_suggested(tmp_path):
    with pytest.raises(TankqError, match=r"did you mean the file '.*tank\.py'"):
        find_design(write(tmp_path, "").with_suffix(""))


@pytest.mark.parametrize(
    ("role", "result", "message"),
    [
        ("feature", "math.nan if sight.time > 20 else 0.0", "line 4, returned NaN"),
        ("feature", "'near'", "line 4, returned 'near'"),
        ("feature", "sight.events[3].power", "IndexError at .*tank.py, line 6"),
        ("feature", "sight.scan.distance", "AttributeError at .*tank.py, line 6"),
        ("reward", "1 / sight.step.wall_hits", "ZeroDivisionError at .*tank.py, line 6"),
        ("reward", "math.inf", "line 4, returned inf"),
        ("action", "3", "line 4, returned 3"),
        ("action", "Orders(fire=math.nan)", "line 4, ordered fire=nan"),
    ],
)
def test_a_fault_names_its_file_and_line(tmp_path, capsys, role, result, message):
    with pytest.raises(TankqError, match=message):
        rounds(write(tmp_path, f"@design.{role}\ndef faulty(sight):\n    return {result}"))
    assert not capsys.readouterr().err


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("def f(:", "SyntaxError at .*tank.py, line 4"),
        ("raise SystemExit", "called sys.exit at .*tank.py, line 4"),
        ("design = 3", "does not say which design"),
        ("Design(features=['distnace'])", "line 4: Unknown feature 'distnace': did you mean 'distance'"),
        ("Design(ticks=0)", "line 4: ticks is 0"),
        ("design.feature(abs, low=1, high=1)", "line 4: low is 1 and high is 1"),
        ("design.feature(0, 1000)", "TypeError at .*tank.py, line 4"),
        ("design.reward(lambda: 1)", "line 4: The reward <lambda> must take one argument"),
        ("design.action(3, name='three')", "line 4: 3 cannot be a design's action"),
        ("design.action(abs); design.action(abs)", "two actions named abs"),
    ],
)
def test_a_mistake_in_the_file_names_its_line(tmp_path, body, message):
    with pytest.raises(TankqError, match=message):
        find_design(write(tmp_path, body))


def test_a_file_as_an_editor_saves_it_is_the_same_design(tmp_path):
    text = EXAMPLES["simple"].read_text()
    for encoding in "utf-8-sig", "utf-16":  # the second is what Windows PowerShell's > writes
        (tmp_path / "My Tank.PY").write_text(text, encoding, newline="\r\n")
        if encoding == "utf-16":
            with pytest.raises(TankqError, match="not UTF-8"):
                find_design(tmp_path / "My Tank.PY")
        else:
            assert find_design(tmp_path / "My Tank.PY").design.sources == {"My Tank.PY": text}


def test_a_saved_agent_runs_its_design_only_when_trusted(tmp_path, monkeypatch):
    file, marker = tmp_path / "tank.py", tmp_path / "ran"
    file.write_text(EXAMPLES["simple"].read_text() + f"open({str(marker)!r}, 'w').close()\n")
    Agent(TankBattle("tracker", design=file)).learn(200).save(tmp_path / "agent.npz")
    file.unlink(), marker.unlink()
    monkeypatch.setattr(designs, "_LOADED", {})
    agent = Agent.load(tmp_path / "agent.npz")
    with pytest.raises(UntrustedDesign):
        TankBattle(agent)
    assert not marker.exists()
    trust_design(agent.design)
    assert marker.exists()
    assert len(rounds("tactical", opponent=agent)[1]) == 3
    assert pickle.loads(pickle.dumps(agent.robot)).design == agent.design


def test_an_agent_is_refused_by_a_design_whose_names_have_changed(tmp_path):
    file = tmp_path / "tank.py"
    Agent(TankBattle(design="simple")).save(tmp_path / "agent.npz")
    file.write_text(EXAMPLES["simple"].read_text().replace("def energy", "def health"))
    with pytest.raises(TankqError, match="'energy' where there is now 'health'"):
        Agent.load(tmp_path / "agent.npz", TankBattle(design=file))


def test_the_command_prints_simple(cli):
    assert cli("design", "simple").out == EXAMPLES["simple"].read_text()
    assert "did you mean 'simple'" in cli.refuses("design", "simpel")


def win_rate(player):
    match = Match(player, "tracker")
    match.start_battle(99)
    return np.mean([result["outcome"] == 1 for result in match.play_rounds(350)])


def test_simple_leaves_something_to_learn():
    for name in "random", *(f"fixed:{action}" for action in range(find_design("simple").design.size)):
        assert win_rate(built_in(name, "simple")[0]) <= 0.3


@pytest.mark.parametrize(("preset", "episodes"), [("table", 6000), ("classic", 3000)])
def test_simple_is_learned(preset, episodes):
    assert (
        win_rate(Agent(TankBattle("tracker", design="simple"), preset=preset).learn(episodes=episodes)) >= 0.9
    )
