"""The battlefield: tanks, radar beams and bullets, and the marks that they leave."""

import math

import pygame

from tankq.core.state import AnyRecord
from tankq.env import rules
from tankq.env.engine.state import Event
from tankq.env.match import Match
from tankq.env.players import name_of
from tankq.env.view.colours import BLACK, FAINT, GRID, GROUND, SEATS, STEEL, TRACKS, WHITE, blend
from tankq.env.view.effects import Burst
from tankq.env.view.pen import FIELD_SIZE, Point, bar, place_of, stamp, tint, towards, write
from tankq.env.view.sprites import glow, part

TICKS_PER_SECOND = 60
FINALE_TICKS = 72  # for which a finished round stays on show
GRID_SPACING, BEAM_LENGTH, TRAIL_TICKS, BARREL_LENGTH, TREAD_OFFSET = 50, 150, 3, 32, 14


class Field:
    """Draws a match on a canvas. Call `clear` as a round starts, and `notice` after each tick."""

    def __init__(self, match: Match, canvas: pygame.Surface) -> None:
        self.match, self.canvas, self.world = match, canvas, match.battle["world"]
        self._ground = canvas.copy()
        self.clear()

    def clear(self) -> None:
        width, height = FIELD_SIZE
        self._ground.fill(GROUND)
        for line in range(0, width, GRID_SPACING):
            self._ground.fill(GRID, (line, 0, 1, height))
            self._ground.fill(GRID, (0, line, width, 1))
        pygame.draw.rect(self._ground, blend(GROUND, STEEL, 0.5), (0, 0, width, height), 2)
        self.lingered = 0
        self._bursts: list[Burst] = []
        self._fired_at: dict[int, int] = {}
        self._travelled = [0.0, 0.0]

    @property
    def now(self) -> int:
        return int(self.world["time"]) + self.lingered

    def linger(self) -> None:
        """Let a tick pass after the round's end, so that the explosion plays out."""
        self.lingered += 1

    def notice(self) -> None:
        now = self.now
        self._bursts = [burst for burst in self._bursts if now < burst.born + burst.ticks]
        for bullet in self._bullets():
            if bullet["id"] not in self._fired_at:
                self._fired_at[int(bullet["id"])] = now
                muzzle = towards(
                    place_of(self.world["tanks"][bullet["owner"]]), bullet["heading"], BARREL_LENGTH
                )
                self._bursts.append(Burst(muzzle, 8 + 3 * bullet["power"], now, 4))
        for seat, tank in enumerate(self.world["tanks"]):
            self._leave_tracks(seat, tank)
            for event in tank["events"][: tank["event_count"]]:
                self._react(tank, event)
            if not tank["alive"]:
                self._explode(place_of(tank))

    def _bullets(self) -> list[AnyRecord]:
        bullets = self.world["bullets"]
        return [bullets[slot] for slot in self.world["flying"][: self.world["bullet_count"]]]

    def _leave_tracks(self, seat: int, tank: AnyRecord) -> None:
        self._travelled[seat] += tank["velocity"]
        if tank["velocity"]:
            place, across = place_of(tank), tank["heading"] + math.pi / 2
            for side in (-TREAD_OFFSET, TREAD_OFFSET):
                pygame.draw.circle(self._ground, TRACKS, towards(place, across, side), 2)

    def _react(self, tank: AnyRecord, event: AnyRecord) -> None:
        kind, power, now = int(event["kind"]), float(event["power"]), self.now
        if kind == Event.HIT_BY_BULLET:
            self._bursts.append(Burst(place_of(event), 18 + 8 * power, now, 16, sparks=6 + int(3 * power)))
        elif kind == Event.BULLET_HIT_BULLET:
            self._bursts.append(Burst(place_of(event), 16, now, 10, sparks=5, colour=WHITE))
        elif kind == Event.BULLET_MISSED:
            self._bursts.append(Burst(place_of(event), 8 + 2 * power, now, 8, colour=FAINT))
        elif kind in (Event.HIT_WALL, Event.HIT_ROBOT):
            contact = towards(place_of(tank), tank["heading"] + event["bearing"], rules.HALF_TANK)
            self._bursts.append(Burst(contact, 12, now, 6, sparks=3, colour=FAINT))

    def _explode(self, place: Point) -> None:
        stamp(self._ground, glow(BLACK, 48, 200), place)
        self._bursts.append(Burst(place, 100, self.now, 44, sparks=32, colour=SEATS[1]))
        for blast in range(5):
            self._bursts.append(Burst(towards(place, 2.5 * blast, 7 * blast), 44, self.now + 4 * blast, 22))

    def draw(self) -> None:
        self.canvas.blit(self._ground, (0, 0))
        living = [(seat, tank) for seat, tank in enumerate(self.world["tanks"]) if tank["alive"]]
        if not self.lingered:
            for seat, tank in living:
                self._draw_beam(seat, tank)
            for bullet in self._bullets():
                self._draw_bullet(bullet)
        for seat, tank in living:
            place = place_of(tank)
            stamp(self.canvas, part("hull", seat, tank["heading"], self._travelled[seat]), place)
            stamp(self.canvas, part("turret", seat, tank["gun_heading"]), place)
            stamp(self.canvas, part("radar", seat, tank["radar_heading"]), place)
        for burst in self._bursts:
            burst.draw(self.canvas, self.now)
        for seat, tank in living:
            x, y = place_of(tank)
            box = pygame.Rect(x - 22, y - 36 if y > 42 else y + 32, 44, 4)
            bar(self.canvas, box, tank["energy"] / rules.START_ENERGY, SEATS[seat])

    def draw_caption(self) -> None:
        """Names, energies and the time, for a field that is shown without a panel."""
        width = FIELD_SIZE[0]
        for seat, corner in enumerate(({"topleft": (12, 8)}, {"topright": (width - 12, 8)})):
            player = self.match.players[seat]
            words = (
                f"{'agent' if player is None else name_of(player)}  {self.world['tanks'][seat]['energy']:.0f}"
            )
            write(self.canvas, words, 15, SEATS[seat], bold=True, room=280, **corner)
        clock = f"round {self.match.battle['round']} · tick {self.world['time']}"
        write(self.canvas, clock, 13, FAINT, midtop=(width // 2, 10))

    def _draw_beam(self, seat: int, tank: AnyRecord) -> None:
        """The sector that the radar swept in this tick."""
        place, heading = place_of(tank), float(tank["radar_heading"])
        before = self.world["bodies"][seat]["last_radar_heading"] if tank["time"] else heading
        sweep = math.remainder(before - heading, math.tau)
        rim = [towards(place, heading + sweep * step / 6, BEAM_LENGTH) for step in range(7)]
        tint(self.canvas, SEATS[seat], 30, [place, *rim])

    def _draw_bullet(self, bullet: AnyRecord) -> None:
        place, heading, colour = place_of(bullet), float(bullet["heading"]), SEATS[bullet["owner"]]
        radius = 1.6 + 0.8 * float(bullet["power"])
        ticks = min(self.now - self._fired_at.get(int(bullet["id"]), 0) + 1, TRAIL_TICKS)
        tail = towards(place, heading, -ticks * math.hypot(bullet["step_x"], bullet["step_y"]))
        sides = [towards(place, heading + math.pi / 2, side) for side in (-radius + 0.5, radius - 0.5)]
        pygame.draw.polygon(self.canvas, blend(GROUND, colour, 0.5), [tail, *sides])
        pygame.draw.aacircle(self.canvas, blend(colour, WHITE, 0.6), place, radius)
