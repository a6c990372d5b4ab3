"""The attributes by which one wave's situation is compared with another's. `launching` measures them."""

from enum import IntEnum


class Attribute(IntEnum):
    """What the target was doing when the wave was fired."""

    FLIGHT_TIME = 0  # of the bullet
    LATERAL_SPEED = 1
    ADVANCING_VELOCITY = 2
    ACCELERATION = 3
    WALL_AHEAD = 4  # the furthest guess factor that the walls let it reach
    WALL_BEHIND = 5
    SINCE_REVERSAL = 6  # the time since it changed direction
    SINCE_BRAKING = 7
    SHORT_TRAVEL = 8  # the lateral distance that it drove in the last few ticks
    LONG_TRAVEL = 9
    VIRTUALITY = 10  # the time from a real shot, which is 0 for a wave with a bullet
    NEXT_WAVE_FACTOR = 11  # its present guess factor on the next shot to reach it
    NEXT_WAVE_TIME = 12
    LAST_FACTOR = 13  # its guess factor on the last shot that reached it
    SPEED = 14


ATTRIBUTE_COUNT = len(Attribute)
MAX_LEVEL = 127  # an attribute is stored in one byte, from 0 to this, which makes the search quick
