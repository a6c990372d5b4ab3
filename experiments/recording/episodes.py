"""An episode of any other env, drawn by the env itself, beside the agent's panel."""

import math
from typing import Any

import gymnasium
import numpy as np
import pygame

from tankq.agent.policy import Policy
from tankq.core.errors import TankqError
from tankq.env.view.colours import FAINT, FIRE, PANEL, SEATS
from tankq.env.view.panel import draw_panel
from tankq.env.view.pen import paste_fitted, write
from tankq.env.view.scene import PlayerScene, ValueTrace, steps_note
from tankq.env.view.window import hushed
from tankq.experiments.recording.decisions import decision_of

USUAL_RATE, MAX_RATE = 30, 240  # steps a second
MAX_SECONDS = 120  # for an env that sets no limit of its own, in which an agent may circle for ever
TRACE_STEPS = 150


class EpisodeScene(PlayerScene):
    def __init__(
        self, policy: Policy, env: gymnasium.Env[Any, Any], title: str, seed: int, half: bool = False
    ) -> None:
        super().__init__(policy, half)
        self.policy, self.env, self.title = policy, env, title
        self.rate = min(env.metadata.get("render_fps") or USUAL_RATE, MAX_RATE)
        self.limit = math.inf if env.spec and env.spec.max_episode_steps else MAX_SECONDS * self.rate
        self._trace = ValueTrace(TRACE_STEPS)
        self.steps, self.total, self._lingered = 0, 0.0, 0
        self._rendered_at = -1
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

    def tick(self) -> None:
        if self.decided:
            self._lingered += 1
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
            chart = self.chart or self._trace.chart()
            draw_panel(self.panel, decision, steps_note(self.policy), SEATS[0], chart, overlay)
        return self.canvas

    def _draw_env(self) -> None:
        header, stage = self.header, self.stage
        header.fill(PANEL)
        total = f"return {round(self.total, 2):z,g}".replace("-", "−")
        room = write(header, total, 28, FIRE, bold=True, midright=(header.get_width() - 14, 40)).left - 28
        write(header, self.policy.name, 24, SEATS[0], bold=True, room=room, midleft=(14, 24))
        write(header, f"{self.title} · step {self.steps:,}", 18, FAINT, room=room, midleft=(14, 56))
        stage.fill(PANEL)
        if self.env.render_mode != "rgb_array":
            write(stage, "This env does not draw itself.", 24, FAINT, center=stage.get_rect().center)
            return
        try:
            with hushed():  # many envs start pygame, which complains where there is no display or sound
                frame = np.ascontiguousarray(self.env.render(), np.uint8)
        except gymnasium.error.DependencyNotInstalled as error:
            raise TankqError(f"{self.policy.problem.env_id} cannot draw itself: {error}") from error
        paste_fitted(stage, pygame.image.frombuffer(frame.data, frame.shape[1::-1], "RGB"), stage.get_rect())
