from dataclasses import replace

import numpy as np
import pytest

from tankq.agent import Agent
from tankq.agent.problem import Problem
from tankq.env.match import Match
from tankq.env.players import built_in
from tankq.env.robot.assembly import ACTION_SETS
from tankq.env.view import colours, window
from tankq.env.view.battle_scene import BattleScene
from tankq.env.view.decision import decision_of
from tankq.env.view.keyboard import Human
from tankq.env.view.marks import Arc, Path
from tankq.env.view.playback import Playback
from tankq.env.view.scene import HEADER_HEIGHT
from tankq.env.view.scoreboard import Standing
from tankq.env.view.senses import marks_of
from tankq.env.view.window import pygame


def scene_of(player, opponent, ticks=0):
    match = Match(built_in(player)[0] if isinstance(player, str) else player, opponent)
    match.start_battle(0)
    scene = BattleScene(match, "Round 1", Standing())
    for _ in range(ticks):
        scene.tick()
    return scene


def pixels(scene, **options):
    return pygame.surfarray.array3d(scene.draw(**options))


def perform(playback, scene, script):
    """Post each frame's events: a key going down, or minus a key coming up. Returns each frame's tick."""
    show, ticks, frames = playback.window.show, [], iter([[], *script])

    def scripted(frame):
        ticks.append(scene.field.now)
        for key in next(frames, [pygame.K_ESCAPE]):
            pygame.event.post(pygame.event.Event(pygame.KEYDOWN if key > 0 else pygame.KEYUP, key=abs(key)))
        return show(frame)

    playback.window.show = scripted
    playback.play(scene)
    return ticks[1:]


def test_keys_pause_step_and_change_speed():
    script = [
        [pygame.K_p],
        [],
        [pygame.K_s],
        [],
        [pygame.K_SPACE],
        [pygame.K_EQUALS],
        [pygame.K_MINUS] * 2,
        [],
        [],
    ]
    playback = Playback()
    ticks = perform(playback, scene_of("random", "circler"), script)
    assert np.diff(ticks).tolist() == [0, 0, 1, 0, 1, 2, 0, 1, 0]
    assert playback.window.closed
    assert not pygame.display.get_init()


def test_a_skipped_round_is_played_out_and_scored():
    skipped = scene_of("surfer", "tracker")
    perform(Playback(), skipped, [[pygame.K_n]])
    assert skipped.over
    assert skipped.standing == scene_of("surfer", "tracker", skipped.field.now).standing
    assert skipped.standing.wins == [1, 0]


def test_a_resized_window_scales_the_frame():
    frame = pygame.Surface((200, 100), depth=32)
    frame.fill("red")
    pygame.display.init()
    screen = pygame.display.set_mode((400, 400))
    window.Window().show(frame)
    assert screen.get_at((395, 200)).r > 250
    assert screen.get_at((200, 50))[:3] == colours.PANEL


@pytest.mark.parametrize("actions", ACTION_SETS)
@pytest.mark.parametrize("seat", [0, 1])
def test_the_panel_has_the_action_being_held_by_either_seat(actions, seat):
    agent, script = Agent(Problem.battle(actions), seed=1), built_in("circler")[0]
    scene = scene_of(*((agent, script) if seat == 0 else (script, agent)))
    for _ in range(50):
        scene.tick()
        decision = decision_of(scene.match, scene.match.seats[seat], False)
        assert decision.action == decision.values.argmax()


def test_the_overlay_names_the_agents_own_inputs_and_no_others(written):
    table = Agent(Problem.battle("tactical"), preset="table")
    scene_of(table, "circler", 9).draw(overlay=True)
    assert set(written) & set(ACTION_SETS["tactical"].features) == set(table.settings.features)


def test_the_overlay_puts_an_inferred_wave_on_each_enemy_bullet():
    scene = scene_of("fixed:0", "circler")
    world = scene.field.world
    while not world["bullet_count"]:
        scene.tick()
    for _ in range(5):
        scene.tick()
    bullet = world["bullets"][world["flying"][0]]
    x, y = round(bullet["x"]), round(HEADER_HEIGHT + 600 - bullet["y"])
    plain, overlaid = (
        pixels(scene, overlay=on)[x - 9 : x + 9, y - 9 : y + 9].astype(int) for on in (False, True)
    )
    assert ((overlaid - plain)[..., 0] > 100).any()


def test_the_other_seat_can_be_shown():
    scene = scene_of("random", "surfer", 60)
    assert not np.array_equal(pixels(scene)[800:], pixels(scene, other_seat=True)[800:])


def test_a_human_drives_and_stops():
    human = Human()
    scene, playback = scene_of(human, "sittingduck"), Playback(human)
    tank = scene.field.world["tanks"][0]
    heading, playback.speed = tank["heading"], 1
    perform(playback, scene, [[pygame.K_UP, pygame.K_RIGHT], [], [], [], [-pygame.K_RIGHT], [], []])
    assert tank["velocity"] > 4
    assert 0.3 < (tank["heading"] - heading) % (2 * np.pi) < 1
    human.held = set()
    for _ in range(12):
        scene.tick()
    assert tank["velocity"] == 0


def test_a_human_who_holds_fire_down_beats_a_sitting_duck():
    human = Human()
    human.held = {pygame.K_SPACE, pygame.K_3}
    assert scene_of(human, "sittingduck", 300).standing.wins == [1, 0]


def test_a_tap_between_two_ticks_still_counts():
    human = Human()
    perform(Playback(human), scene_of(human, "sittingduck"), [[], [pygame.K_1, -pygame.K_1], [], []])
    assert human.power == 1


def test_a_design_shows_its_own_names_in_its_own_units_and_no_waves(written):
    scene = scene_of(Agent(Problem.battle("simple")), "circler", 41)
    seat, tanks = scene.match.seats[0], scene.field.world.tanks
    scene.draw(overlay=True)
    assert {*seat.design.features, *seat.design.branches["action"]} <= set(written)
    inputs = {one.name: one.value for one in decision_of(scene.match, seat, True).inputs}
    assert inputs["energy"] == pytest.approx(tanks[0].energy, abs=3)
    assert not any(isinstance(mark, Arc) for mark in marks_of(seat, tanks[0]))


def test_a_robot_says_what_to_draw(written):
    def marks(state, tank):
        yield Arc("my wave", 400, 300, 100, 0, 1, heights=[0, np.nan, 2], shadows=[(0.4, 0.6)])
        yield Path("my plan", [(100, 100)], danger=1)

    (circler,) = built_in("circler")
    frame = pixels(
        scene_of(replace(circler, robot=replace(circler.robot, marks=marks)), "walls", 1), overlay=True
    )
    assert {"my wave", "my plan"} <= set(written)
    assert tuple(frame[448, HEADER_HEIGHT + 212]) == colours.GREEN
    assert abs(frame[100, HEADER_HEIGHT + 500].astype(int) - colours.RED).max() < 8
