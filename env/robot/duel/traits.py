"""The traits by which one situation is compared with another."""

from enum import IntEnum


class Trait(IntEnum):
    """Of the target, as a wave sets out."""

    FLIGHT = 0  # the bullet's time to it
    LATERAL = 1
    ADVANCING = 2
    ACCELERATION = 3
    AHEAD = 4  # how far the walls let it go
    BEHIND = 5
    SINCE_REVERSAL = 6
    SINCE_BRAKING = 7
    SHORT_RUN = 8  # how far round it has come lately
    LONG_RUN = 9
    SINCE_SHOT = 10  # 0 for a wave with a bullet
    WAVE_PLACE = 11  # its guess factor on the shot that it meets next
    WAVE_URGENCY = 12
    LAST_FACTOR = 13  # where the last shot found it
    SPEED = 14


TRAIT_COUNT = len(Trait)
TRAIT_LEVELS = 127  # a trait is kept as a whole number up to this, which makes the search quick
