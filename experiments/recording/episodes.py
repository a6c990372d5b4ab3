"""An episode of any other env, drawn by the env itself, beside the agent's panel."""

import math
from collections.abc import Iterator
from typing import Any

import gymnasium
import numpy as np
import pygame

from tankq.agent.policy import Policy
from tankq.env.view import scoreboard
from tankq.env.view.colours import FAINT, FIRE, PANEL, SEATS
from tankq.env.view.panel import draw_panel
from tankq.env.view.pen import new_canvas, paste_fitted, write
from tankq.env.view.scene import PANEL_WIDTH, SIZE, Scene, ValueTrace, steps_note
from tankq.env.view.window import hushed
from tankq.experiments.recording.decisions import decision_of
from tankq.experiments.recording.scenes import titles

USUAL_RATE, MAX_RATE = 30, 240  # steps a second
MAX_SECONDS = 120  # for an env that sets no limit of its own, in which an agent may circle for ever
TRACE_STEPS = 150


class EpisodeScene(Scene):
    def __init__(self, policy: Policy, env: gymnasium.Env[Any, Any], title: str, seed: int | None) -> None:
        self.policy, self.env, self.title = policy, env, title
        self.rate = min(env.metadata.get("render_fps") or USUAL_RATE, MAX_RATE)
        self.limit = math.inf if env.spec and env.spec.max_episode_steps else MAX_SECONDS * self.rate
        self.canvas, self._trace = new_canvas(SIZE), ValueTrace(TRACE_STEPS)
        self.steps, self.total, self._lingered = 0, 0.0, 0
        self._choose(*env.reset(seed=seed))

    @property
    def over(self) -> bool:
        return self._lingered >= self.rate  # a second

    @property
    def summary(self) -> str:
        ending = "cut off after" if self.steps >= self.limit else "after"
        return f"{self.title}, {self.policy.name}: return {self.total:z,.6g} {ending} {self.steps:,} steps"

    def _choose(self, observation: Any, info: dict[str, Any]) -> None:
        self._observation, self._values = observation, self.policy.q_values(observation)
        self._action = self.policy.act(observation, info.get("action_mask"))
        self._trace.add(float(self._values[self._action - self.policy.problem.first_action]))
        self._picture: pygame.Surface | None = None  # of this step, once it is asked for

    def tick(self) -> None:
        if self.decided:
            self._lingered += 1
            return
        observation, reward, terminated, truncated, info = self.env.step(self._action)
        self.steps, self.total = self.steps + 1, self.total + float(reward)
        self.decided = bool(terminated or truncated or self.steps >= self.limit)
        if self.decided:
            self._picture = None
        else:
            self._choose(observation, info)

    def draw(self, overlay: bool = False, other_seat: bool = False) -> pygame.Surface:
        canvas, policy, width = self.canvas, self.policy, SIZE[0] - PANEL_WIDTH
        if self._picture is None:
            self._picture = self._render(pygame.Rect(0, 0, width, SIZE[1] - scoreboard.HEIGHT))
        canvas.fill(PANEL, (0, 0, width, scoreboard.HEIGHT))
        canvas.blit(self._picture, (0, scoreboard.HEIGHT))
        total = write(canvas, f"return {self.total:z,.4g}", 28, FIRE, bold=True, midright=(width - 14, 40))
        write(canvas, policy.problem.env_id, 24, SEATS[0], bold=True, room=total.left - 28, midleft=(14, 24))
        write(canvas, f"{self.title} · step {self.steps:,}", 18, FAINT, midleft=(14, 56))
        flat = np.asarray(gymnasium.spaces.flatten(self.env.observation_space, self._observation))
        decision = decision_of(policy, flat, self._action - policy.problem.first_action, self._values)
        panel = canvas.subsurface(width, 0, PANEL_WIDTH, SIZE[1])
        draw_panel(panel, decision, steps_note(policy), SEATS[0], self.chart or self._trace.chart(), overlay)
        return canvas

    def _render(self, box: pygame.Rect) -> pygame.Surface:
        picture = new_canvas(box.size)
        if self.env.render_mode == "rgb_array":
            frame = np.ascontiguousarray(self.env.render(), np.uint8)
            paste_fitted(picture, pygame.image.frombuffer(frame.data, frame.shape[1::-1], "RGB"), box)
        else:
            write(picture, "This env does not draw itself.", 24, FAINT, center=box.center)
        return picture


def episode_scenes(
    policy: Policy, env: gymnasium.Env[Any, Any], count: int | None, seed: int
) -> Iterator[Scene]:
    with hushed():  # as many envs would at their first frame, with complaints where there is no display
        pygame.init()
    for number, title in enumerate(titles("Episode", count)):
        yield EpisodeScene(policy, env, title, None if number else seed)
