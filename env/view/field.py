"""The battlefield: tanks, radar beams and bullets, and the marks that they leave."""

import math

import pygame

from tankq.env import rules
from tankq.env.engine.state import Bullet, Event, Tank, TankEvent, World
from tankq.env.match import Match
from tankq.env.view.camera import Camera
from tankq.env.view.colours import (
    BLACK,
    DIM_TEXT,
    GREY,
    GRID,
    GROUND,
    PANEL,
    SEATS,
    TRACKS,
    WHITE,
    YELLOW,
    Colour,
    blend,
)
from tankq.env.view.drawing import Point, blit_centred, draw_bar, fill_translucent, towards
from tankq.env.view.effects import Burst
from tankq.env.view.sprites import disc, glow, part

END_TICKS = 72  # a finished round stays on show for this long
TRAIL_TICKS = 3  # a bullet's trail is its path in this time
GRID_SPACING, BEAM_LENGTH, BARREL_LENGTH, TREAD_OFFSET = 50, 150, 32, 14  # in the field's units


class Field:
    """Draws a match on a canvas of any size. Call `clear` as a round starts, and `update` after each tick."""

    def __init__(self, match: Match, canvas: pygame.Surface) -> None:
        self.canvas = canvas
        self.world: World = match.battle.world
        self._tanks, self._slots = list(self.world.tanks), self.world.bullets  # looked up once, for speed
        self.camera = Camera(self.world.arena, canvas)
        self._ground = canvas.copy()
        self.clear()

    def clear(self) -> None:
        box, spacing = self.camera.box, GRID_SPACING * self.camera.scale
        spacing *= math.ceil(GRID_SPACING / 2 / spacing)  # a huge field skips lines
        self._ground.fill(PANEL)
        self._ground.fill(GROUND, box)
        for line in range(math.ceil(box.width / spacing)):
            self._ground.fill(GRID, (box.left + line * spacing, box.top, 1, box.height))
        for line in range(math.ceil(box.height / spacing)):
            self._ground.fill(GRID, (box.left, box.bottom - line * spacing, box.width, 1))
        pygame.draw.rect(self._ground, GREY, box, 2)
        self.ticks_since_end = 0
        self._bursts: list[Burst] = []
        self._fired_at: dict[int, int] = {}
        self._travelled = [0.0, 0.0]
        self._radars = [(tank.radar_heading,) * 2 for tank in self._tanks]  # before the last tick, and after

    @property
    def now(self) -> int:
        return int(self.world.time) + self.ticks_since_end

    def tick_after_end(self) -> None:
        """Let a tick pass after the round's end, so that the explosion plays out."""
        self.ticks_since_end += 1

    def update(self) -> None:
        """Turn what happened in the last tick into flashes, explosions and tracks."""
        now, tanks = self.now, self._tanks
        self._bursts = [burst for burst in self._bursts if now < burst.start + burst.ticks]
        for bullet in self._bullets():
            if (number := bullet.id) not in self._fired_at:
                self._fired_at[number] = now
                self._flash_muzzle(bullet, tanks[bullet.owner])
        for seat, tank in enumerate(tanks):
            self._leave_tracks(seat, tank)
            self._radars[seat] = self._radars[seat][1], tank.radar_heading
            for event in tank.events[:count] if (count := tank.event_count) else ():
                self._show_event(tank, event)
            if not tank.alive:
                self._explode(self._place(tank))

    def _place(self, thing: Tank | Bullet | TankEvent) -> Point:
        return self.camera.place(thing.x, thing.y)

    def _bullets(self) -> list[Bullet]:
        return [self._slots[slot] for slot in self.world.flying[: self.world.bullet_count].tolist()]

    def _burst(
        self, place: Point, radius: float, ticks: int, sparks: int = 0, colour: Colour = YELLOW
    ) -> None:
        self._bursts.append(Burst(place, radius * self.camera.zoom, self.now, ticks, sparks, colour))

    def _flash_muzzle(self, bullet: Bullet, owner: Tank) -> None:
        if math.hypot(bullet.x - owner.x, bullet.y - owner.y) < 2 * BARREL_LENGTH:  # else it is an old one
            muzzle = towards(self._place(owner), bullet.heading, BARREL_LENGTH * self.camera.zoom)
            self._burst(muzzle, radius=8 + 3 * bullet.power, ticks=4)

    def _leave_tracks(self, seat: int, tank: Tank) -> None:
        if velocity := tank.velocity:
            self._travelled[seat] += velocity
            place, across, zoom = self._place(tank), tank.heading + math.pi / 2, self.camera.zoom
            for side in (-TREAD_OFFSET, TREAD_OFFSET):
                pygame.draw.circle(
                    self._ground, TRACKS, towards(place, across, side * zoom), max(2 * zoom, 1)
                )

    def _show_event(self, tank: Tank, event: TankEvent) -> None:
        kind, power = int(event.kind), float(event.power)
        if kind == Event.HIT_BY_BULLET:
            self._burst(self._place(event), radius=18 + 8 * power, ticks=16, sparks=6 + int(3 * power))
        elif kind == Event.BULLET_HIT_BULLET:
            self._burst(self._place(event), radius=16, ticks=10, sparks=5, colour=WHITE)
        elif kind == Event.BULLET_MISSED:
            self._burst(self._place(event), radius=8 + 2 * power, ticks=8, colour=DIM_TEXT)
        elif kind in (Event.HIT_WALL, Event.HIT_ROBOT):
            edge = towards(
                self._place(tank), tank.heading + event.bearing, rules.HALF_TANK * self.camera.zoom
            )
            self._burst(edge, radius=12, ticks=6, sparks=3, colour=DIM_TEXT)

    def _explode(self, place: Point) -> None:
        zoom = self.camera.zoom
        blit_centred(self._ground, glow(BLACK, round(48 * zoom), 200), place)  # a scorch mark
        self._burst(place, radius=100, ticks=44, sparks=32, colour=SEATS[1])
        for blast in range(5):
            spot = towards(place, 2.5 * blast, 7 * blast * zoom)
            self._bursts.append(Burst(spot, radius=44 * zoom, start=self.now + 4 * blast, ticks=22))

    def draw(self) -> None:
        canvas, zoom = self.canvas, self.camera.zoom
        canvas.blit(self._ground, (0, 0))
        now = self.now
        living = [(seat, tank, self._place(tank)) for seat, tank in enumerate(self._tanks) if tank.alive]
        if not self.ticks_since_end:
            for seat, tank, place in living:
                self._draw_beam(seat, tank, place)
            for bullet in self._bullets():
                self._draw_bullet(bullet, now)
        for seat, tank, place in living:
            blit_centred(canvas, part("body", seat, tank.heading, zoom, self._travelled[seat]), place)
            blit_centred(canvas, part("gun", seat, tank.gun_heading, zoom), place)
            blit_centred(canvas, part("radar", seat, tank.radar_heading, zoom), place)
        for burst in self._bursts:
            burst.draw(canvas, now)
        for seat, tank, (x, y) in living:
            top = y - 36 * zoom if y > 42 * zoom else y + 32 * zoom  # the energy bar stays on the field
            box = pygame.Rect(x - 22 * zoom, top, 44 * zoom, 4)
            draw_bar(canvas, box, tank.energy / rules.START_ENERGY, SEATS[seat])

    def _draw_beam(self, seat: int, tank: Tank, place: Point) -> None:
        """The sector that the radar swept in this tick."""
        heading, (before, after) = float(tank.radar_heading), self._radars[seat]
        sweep = math.remainder(before - after, math.tau)
        rim = [
            towards(place, heading + sweep * step / 6, BEAM_LENGTH * self.camera.zoom) for step in range(7)
        ]
        fill_translucent(self.canvas, SEATS[seat], 30, [place, *rim])

    def _draw_bullet(self, bullet: Bullet, now: int) -> None:
        place, heading, colour = self._place(bullet), float(bullet.heading), SEATS[bullet.owner]
        power = float(bullet.power)
        radius = (2.2 + 0.9 * power) * self.camera.zoom
        ticks = min(now - self._fired_at.get(bullet.id, 0) + 1, TRAIL_TICKS)
        tail = towards(place, heading, -ticks * rules.bullet_speed(power) * self.camera.scale)
        sides = [towards(place, heading + math.pi / 2, side) for side in (-radius + 0.5, radius - 0.5)]
        pygame.draw.polygon(self.canvas, blend(GROUND, colour, 0.6), [tail, *sides])
        blit_centred(self.canvas, disc(blend(colour, WHITE, 0.6), round(2 * radius)), place)
