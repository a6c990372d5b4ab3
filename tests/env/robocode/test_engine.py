"""Real Robocode under a match, with tankq's player in the puppet."""

import math

import gymnasium
import numpy as np
import pytest

from tankq.core.errors import TankqError
from tankq.env import Orders
from tankq.env.engine.tick import place_tank
from tankq.env.match import Match
from tankq.env.players import built_in
from tankq.env.robocode.robots import BrokenRobot, java_robots


@pytest.fixture
def match_of(driver, java_folder):
    matches = []

    def make(player, opponent, **options):
        matches.append(Match(player, opponent, robots=java_folder, driver=driver, **options))
        matches[-1].start_battle(0)
        return matches[-1]

    yield make
    for match in matches:
        match.close()


@pytest.mark.parametrize("arena", [{}, {"field": (500, 900), "cooling_rate": 0.3}])
def test_a_round_feels_as_in_the_simulator(match_of, arena):
    real, simulated = match_of(None, "mine.Idler", **arena), Match(None, lambda sight: Orders(), **arena)
    simulated.start_battle(0)
    for _ in range(2):
        real.start_round()
        simulated.start_round()
        for seat, tank in enumerate(real.battle.world.tanks):
            place_tank(simulated.battle.world, seat, tank.x, tank.y, tank.heading)
        simulated.seats[0].memory[:] = real.seats[0].memory
        for action in np.random.default_rng(0).integers(70, size=1000):
            step = real.step(action)
            assert simulated.step(action) == pytest.approx(step)
            np.testing.assert_allclose(real.observation, simulated.observation, atol=1e-5)
            beams = (match.battle.world.bodies[0].last_radar_heading for match in (real, simulated))
            assert math.remainder(next(beams) - next(beams), math.tau) == pytest.approx(0, abs=1e-9)
            if step[1]:
                break
        assert real.result() == pytest.approx(simulated.result()) and real.result()["outcome"] == 1


@pytest.mark.parametrize("opponent", ["walls", "circler"])
def test_a_jar_takes_the_first_seat(match_of, opponent):
    match = match_of(java_robots("sample.TrackFire")[0], opponent)
    results = match.play_rounds(2)
    match.close()
    reported = match.robocode.report.rounds
    for key in ("score", "enemy_score", "ticks", "outcome"):
        assert [each[key] for each in results] == pytest.approx([each[key] for each in reported], abs=1)
    assert sum(each["enemy_score"] for each in results) > 0


def test_battles_follow_each_other_in_either_engine(match_of, driver):
    match = match_of(built_in("random")[0], ["sample.Target", "sittingduck"], max_ticks=20)
    processes, opponents = set(), set()
    for number in range(6):
        match.start_battle(0, number)
        assert [result["ticks"] for result in match.play_rounds(2 if number else 37)][-2:] == [20, 20]
        processes.add(driver.process)
        opponents.add(match.players[1].name)
    assert len(opponents) == 2 and len(processes - {None}) == 1


def test_a_crash_is_a_draw(match_of):
    player = built_in("surfer")[0]
    assert [result["outcome"] for result in match_of(player, "mine.Stumbler").play_rounds(3)] == [1, 0, 1]


def test_a_robot_that_keeps_crashing_is_an_error(match_of):
    with pytest.raises(BrokenRobot, match=r"mine\.Crasher crashes"):
        match_of(built_in("surfer")[0], "mine.Crasher").play_rounds(5)


def test_the_env_takes_a_jar_and_recovers_from_a_dead_java(installation, tmp_path):
    jar = tmp_path / "target.jar"
    jar.write_bytes(java_robots("sample.Target")[0].jar)
    env = gymnasium.make("tankq.env:TankBattle-v0", opponent=jar)
    driver = env.unwrapped.match.robocode.driver
    first, _ = env.reset(seed=1)
    driver.process.kill()
    with pytest.raises(TankqError, match="Java stopped"):
        for _ in range(100):
            env.step(0)
    np.testing.assert_array_equal(env.reset(seed=1)[0], first)
    process = driver.process
    env.close()
    assert process.poll() is not None
