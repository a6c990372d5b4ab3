"""The steps at which a run adds a row of metrics (a report) and keeps a snapshot, whatever its length."""

from tankq.agent.settings import MAX_STEPS

_POWERS = [10**power for power in range(3, len(str(MAX_STEPS)))]
REPORTS = (0, 200, 500, *(power * factor for power in _POWERS for factor in (1, 2, 5)))
SNAPSHOTS = (0, *(power * factor for power in _POWERS for factor in (1, 3)))


def next_report(after: int, every: int) -> int:
    usual = next(step for step in REPORTS if step > after)
    return min(usual, next_multiple(after, every)) if every else usual


def next_snapshot(after: int) -> int:
    return next(step for step in SNAPSHOTS if step > after)


def next_multiple(after: int, every: int) -> int:
    return (after // every + 1) * every
