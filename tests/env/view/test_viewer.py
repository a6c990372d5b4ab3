import pickle
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from tankq.core.errors import TankqError
from tankq.env.view import colours, window
from tankq.env.view.field import END_TICKS, Field
from tankq.env.view.window import pygame


def make(render_mode, **options):
    return gymnasium.make("tankq.env:TankBattle-v0", render_mode=render_mode, **options)


def play(env, steps):
    generator, seen = np.random.default_rng(1), [env.reset(seed=3)[0].tolist()]
    for _ in range(steps):
        observation, *rest = env.step(generator.integers(env.action_space.n))
        seen.append((observation.tolist(), rest))
        if env.render_mode:
            env.render()
        if rest[1] or rest[2]:
            seen.append(env.reset()[0].tolist())
    env.close()
    return seen


class Restless:
    def act(self, observation):
        return int(abs(observation).sum() * 100) % 7


@pytest.mark.parametrize("mode", ["human", "rgb_array"])
def test_check_env_passes_without_a_warning(mode):
    with warnings.catch_warnings(), make(mode) as env:
        warnings.simplefilter("error")
        check_env(env.unwrapped)


@pytest.mark.parametrize(
    ("mode", "options"),
    [
        ("rgb_array", {"opponent": "rammer"}),
        ("rgb_array", {"opponent": Restless(), "max_ticks": 203}),
        ("human", {"opponent": "tracker", "actions": "raw", "max_ticks": 101}),
    ],
)
def test_rendering_changes_nothing(mode, options):
    steps = 40 if mode == "human" else 200
    plain = play(make(None, **options), steps)
    assert len(plain) > steps + 1, "no round ended"
    assert play(make(mode, **options), steps) == plain


def test_each_tank_is_drawn_where_it_is_in_its_own_colour():
    with make("rgb_array") as env:
        env.reset(seed=0)
        frame = env.render()
        assert (frame.shape, frame.dtype) == ((600, 800, 3), np.uint8)
        for tank, colour in zip(env.unwrapped.match.battle["world"]["tanks"], colours.SEATS, strict=True):
            x, y = round(tank["x"]), round(600 - tank["y"])
            assert (abs(frame[y - 12 : y + 12, x - 12 : x + 12] - colour) < 8).all(axis=2).sum() > 40


def test_frames_are_independent_and_a_reset_wipes_the_field():
    with make("rgb_array") as env:
        env.reset(seed=0)
        first = env.render()
        for _ in range(30):
            env.step(4)
        assert not np.array_equal(env.render(), first)
        env.reset(seed=0)
        assert np.array_equal(env.render(), first)


def test_a_window_shows_every_tick_and_the_explosion(monkeypatch):
    shown = []
    monkeypatch.setattr(window.Window, "show", lambda *_: shown.append(1))
    with make("human", opponent="rammer") as env:
        env.reset(seed=0)
        while not (result := env.step(0))[2]:
            pass
    assert len(shown) == 1 + result[4]["ticks"] + END_TICKS // 2


def test_the_battle_goes_on_after_its_window_is_closed():
    env = make("human")
    env.reset(seed=0)
    assert pygame.display.get_surface().get_size() == (800, 600)
    assert not pygame.mixer.get_init()
    pygame.event.post(pygame.event.Event(pygame.QUIT))
    env.step(0)
    env.step(0)
    assert not pygame.display.get_init()
    env.close()
    env.close()


def test_rendering_survives_pickling_and_another_env_shutting_pygame_down():
    env = make("rgb_array")
    env.reset(seed=0)
    first = env.render()
    pygame.quit()
    copy = pickle.loads(pickle.dumps(env))
    assert np.array_equal(copy.render(), first)
    copy.step(0)
    assert not np.array_equal(copy.render(), first)


def test_a_silent_fallback_to_no_display_is_refused(monkeypatch):
    pygame.display.init()
    monkeypatch.delenv("SDL_VIDEODRIVER")
    with pytest.raises(TankqError, match=r"no display.*rgb_array"):
        make("human").reset(seed=0)


def test_steps_for_which_no_frame_is_asked_draw_nothing(monkeypatch):
    updated = []
    monkeypatch.setattr(Field, "update", lambda field: updated.append(field.now))
    with make("rgb_array") as env:
        env.reset(seed=0)
        for step in range(10):
            env.step(0)
            if step == 4:
                env.render()
    assert updated == [21, 22, 23, 24]


@pytest.mark.parametrize("field", [(400, 400), (5000, 5000), (400, 3000)])
def test_any_field_fits_the_frame(field):
    with make("rgb_array", field=field) as env:
        env.reset(seed=0)
        frame, scale = env.render().astype(int), min(800 / field[0], 600 / field[1])
        for tank, colour in zip(env.unwrapped.match.battle.world.tanks, colours.SEATS, strict=True):
            x, y = round(400 + (tank.x - field[0] / 2) * scale), round(300 - (tank.y - field[1] / 2) * scale)
            assert (abs(frame[max(y - 9, 0) : y + 9, x - 9 : x + 9] - colour) < 20).all(axis=2).any()
