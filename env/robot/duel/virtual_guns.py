"""The virtual guns: ways of guessing where on a wave the target, or the bullet, will be.

One set aims our gun. The other stands for the guns that the enemy may have, and gives the danger to surf by.
"""

from collections.abc import Mapping
from enum import IntEnum
from types import MappingProxyType
from typing import NamedTuple

from tankq.core.state import Record
from tankq.env.robot.duel.attributes import Attribute
from tankq.env.robot.duel.neighbours import SearchSettings


class Method(IntEnum):
    """What a virtual gun aims by. The first three search a log of past waves for the nearest neighbours."""

    ALL_VISITS = 0  # where the target was when each wave broke, virtual waves included
    REAL_VISITS = 1  # the same, for waves with a bullet
    HITS = 2  # where the bullets were that hit the target or another bullet, and so were seen by both sides
    HEAD_ON = 3
    LINEAR = 4
    CIRCULAR = 5
    RANDOM = 6  # anywhere that the target can reach


LOG_COUNT = 3


class VirtualGun(Record):
    method: int
    search: SearchSettings
    smoothing: float  # in guess factors
    peaked: bool  # its vote stresses its highest bins, at which a real gun with this log would aim
    weight: float  # of its vote, learned through the battle
    squared_gradients: float  # their recent sum, which scales the steps of that learning


class GunSettings(NamedTuple):
    """The fields of a `VirtualGun` and its `SearchSettings`, at the start of a battle."""

    method: Method
    weight: float
    attributes: Mapping[Attribute, float] = MappingProxyType({})  # the weights of those that it compares
    decay: float = 0
    sharpness: int = 2
    smoothing: float = 0.05
    by_reach: bool = False
    peaked: bool = False

    def apply(self, gun: VirtualGun) -> None:
        gun.method, gun.weight = self.method, self.weight
        gun.smoothing, gun.peaked = self.smoothing, self.peaked
        search = gun.search
        search.weights[:] = [self.attributes.get(attribute, 0) for attribute in Attribute]
        search.decay, search.sharpness, search.by_reach = self.decay, self.sharpness, self.by_reach


# Ever finer ways to compare two waves.
BASIC = {Attribute.FLIGHT_TIME: 3, Attribute.LATERAL_SPEED: 4, Attribute.ACCELERATION: 2}
USUAL = {
    Attribute.FLIGHT_TIME: 4,
    Attribute.LATERAL_SPEED: 4,
    Attribute.ACCELERATION: 2,
    Attribute.WALL_AHEAD: 4,
    Attribute.WALL_BEHIND: 1.5,
    Attribute.SINCE_BRAKING: 2,
    Attribute.ADVANCING_VELOCITY: 1.5,
}
RICH = USUAL | {
    Attribute.SINCE_REVERSAL: 2,
    Attribute.SHORT_TRAVEL: 2,
    Attribute.LONG_TRAVEL: 1.5,
    Attribute.SPEED: 1,
}
SURFER = RICH | {Attribute.NEXT_WAVE_FACTOR: 3, Attribute.NEXT_WAVE_TIME: 1.5, Attribute.LAST_FACTOR: 1}

OUR_GUNS = (
    GunSettings(Method.HEAD_ON, 0.0),
    GunSettings(Method.CIRCULAR, 0.1),
    GunSettings(Method.RANDOM, 1.5, smoothing=0.04),
    # The main gun, with a long memory.
    GunSettings(Method.ALL_VISITS, 0.8, RICH | {Attribute.VIRTUALITY: 1}, decay=0.5, by_reach=True),
    # Anti-surfer guns, which prefer real waves and recent ones.
    GunSettings(Method.ALL_VISITS, 0.3, SURFER | {Attribute.VIRTUALITY: 4}, decay=4),
    GunSettings(Method.REAL_VISITS, 0.4, SURFER, decay=1, by_reach=True),
    GunSettings(Method.REAL_VISITS, 0.2, USUAL, decay=25, by_reach=True),
    GunSettings(Method.REAL_VISITS, 0.1, BASIC, decay=50, sharpness=1),
    # A weight can become negative, for a surfer that avoids where it was hit or has often been.
    GunSettings(Method.HITS, 0.0, USUAL, decay=20),
    GunSettings(Method.HITS, 0.0, BASIC, decay=60),
    GunSettings(Method.ALL_VISITS, 0.0, RICH, decay=0.5, sharpness=1, by_reach=True, peaked=True),
    GunSettings(Method.REAL_VISITS, 0.0, USUAL, decay=25, by_reach=True, peaked=True),
)
ENEMY_GUNS = (
    GunSettings(Method.HEAD_ON, 0.5),
    GunSettings(Method.LINEAR, 0.25),
    GunSettings(Method.CIRCULAR, 0.25),
    GunSettings(Method.RANDOM, 0.7, smoothing=0.08),
    # The surfing statistics: where its bullets have been seen to go.
    GunSettings(Method.HITS, 0.3, BASIC, decay=25),
    GunSettings(Method.HITS, 0.4, USUAL, decay=8, sharpness=3),
    GunSettings(Method.HITS, 0.4, RICH, decay=3, by_reach=True),
    # The flattener: where we have often been, and so where a learning gun would aim.
    GunSettings(Method.ALL_VISITS, 0.15, RICH, sharpness=1, by_reach=True, peaked=True),
    GunSettings(Method.ALL_VISITS, 0.15, USUAL, sharpness=1, peaked=True),
    GunSettings(Method.ALL_VISITS, 0.1, USUAL | {Attribute.VIRTUALITY: 2}, decay=6, peaked=True),
    GunSettings(Method.REAL_VISITS, 0.1, RICH, decay=5, by_reach=True, peaked=True),
    GunSettings(Method.REAL_VISITS, 0.1, USUAL, decay=30, peaked=True),
)
