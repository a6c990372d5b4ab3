"""The flags that say where a sweep or a league is played."""

from dataclasses import dataclass

from tankq.core.checks import check_range
from tankq.core.errors import TankqError

MAX_WORKERS = 1024


@dataclass(frozen=True, kw_only=True)
class WorkerFlags:
    workers: int | None = None
    """The processes that work at once on this machine. By default, one for each core."""
    cluster: str = ""
    """Work on the Dask cluster whose scheduler has this address, such as tcp://HOST:8786."""

    def __post_init__(self) -> None:
        if self.workers is not None:
            check_range("--workers", self.workers, 1, MAX_WORKERS, whole=True)
            if self.cluster:
                raise TankqError(
                    "--workers is for this machine, and a cluster has its own: give one or the other."
                )
