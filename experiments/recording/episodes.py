"""An episode of any other env, drawn by the env itself, beside the agent's panel."""

import math
from typing import Any

import gymnasium
import numpy as np
import pygame

from tankq.agent.policy import Policy
from tankq.core.errors import TankqError
from tankq.env.view.colours import DIM_TEXT, PANEL, SEATS, YELLOW
from tankq.env.view.drawing import blit_fitted, draw_text, with_minus_sign
from tankq.env.view.panel import draw_panel
from tankq.env.view.scene import PlayerScene, ValueTrace, training_note
from tankq.env.view.window import silenced_stderr
from tankq.experiments.recording.decisions import decision_of

DEFAULT_RATE, MAX_RATE = 30, 240  # steps a second
MAX_SECONDS = 120  # for an env that sets no limit of its own, in which an agent may circle for ever
TRACE_STEPS = 150


class EpisodeScene(PlayerScene):
    def __init__(
        self, policy: Policy, env: gymnasium.Env[Any, Any], title: str, seed: int, half: bool = False
    ) -> None:
        super().__init__(policy, half)
        self.policy, self.env, self.title = policy, env, title
        self.rate = min(env.metadata.get("render_fps") or DEFAULT_RATE, MAX_RATE)
        self.limit = math.inf if env.spec and env.spec.max_episode_steps else MAX_SECONDS * self.rate
        self._trace = ValueTrace(TRACE_STEPS)
        self.steps, self.total, self._ticks_since_end = 0, 0.0, 0
        self._rendered_at = -1
        self._choose(*env.reset(seed=seed))

    @property
    def over(self) -> bool:
        return self._ticks_since_end >= self.rate  # one second's worth

    @property
    def summary(self) -> str:
        ending = "cut off after" if self.steps >= self.limit else "after"
        return f"{self.title}, {self.policy.name}: return {self.total:z,.6g} {ending} {self.steps:,} steps"

    def _choose(self, observation: Any, info: dict[str, Any]) -> None:
        self._observation, self._values = observation, self.policy.q_values(observation)
        self._action = self.policy.act(observation, info.get("action_mask"))
        self._trace.add(float(self._values[self._action - self.policy.problem.first_action]))

    def tick(self) -> None:
        if self.decided:
            self._ticks_since_end += 1
            return
        observation, reward, terminated, truncated, info = self.env.step(self._action)
        self.steps, self.total = self.steps + 1, self.total + float(reward)
        self.decided = bool(terminated or truncated or self.steps >= self.limit)
        if not self.decided:
            self._choose(observation, info)

    def draw(self, overlay: bool = False, other_seat: bool = False) -> pygame.Surface:
        if self._rendered_at != self.steps:
            self._rendered_at = self.steps
            self._draw_env()
        if self.panel:
            flat = np.asarray(gymnasium.spaces.flatten(self.env.observation_space, self._observation))
            action = self._action - self.policy.problem.first_action
            decision = decision_of(self.policy, flat, action, self._values)
            decision = decision if overlay else decision._replace(inputs=())
            chart = self.chart or self._trace.chart()
            draw_panel(self.panel, decision, training_note(self.policy), SEATS[0], chart)
        return self.canvas

    def _draw_env(self) -> None:
        header, view = self.header, self.view
        header.fill(PANEL)
        total = with_minus_sign(f"return {round(self.total, 2):z,g}")
        room = (
            draw_text(header, total, 28, YELLOW, bold=True, midright=(header.get_width() - 14, 40)).left - 28
        )
        draw_text(header, self.policy.name, 24, SEATS[0], bold=True, max_width=room, midleft=(14, 24))
        draw_text(
            header, f"{self.title} · step {self.steps:,}", 18, DIM_TEXT, max_width=room, midleft=(14, 56)
        )
        view.fill(PANEL)
        if self.env.render_mode != "rgb_array":
            draw_text(view, "This env does not draw itself.", 24, DIM_TEXT, center=view.get_rect().center)
            return
        try:
            with (
                silenced_stderr()
            ):  # many envs start pygame, which complains where there is no display or sound
                frame = np.ascontiguousarray(self.env.render(), np.uint8)
        except gymnasium.error.DependencyNotInstalled as error:
            raise TankqError(f"{self.policy.problem.env_id} cannot draw itself: {error}") from error
        blit_fitted(view, pygame.image.frombuffer(frame.data, frame.shape[1::-1], "RGB"), view.get_rect())
