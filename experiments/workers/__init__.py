"""The processes that do a sweep's or a league's work, on this machine or on a Dask cluster."""

from contextlib import AbstractContextManager

from tankq.experiments.workers.local import local_workers
from tankq.experiments.workers.tasks import Workers
lazy from tankq.experiments.workers.cluster import cluster_workers


def open_workers(count: int | None = None, cluster: str = "") -> AbstractContextManager[Workers]:
    """The workers of the `cluster` at that address, or else `count` local ones: by default one a core."""
    if not cluster:
        return local_workers(count)
    return cluster_workers(cluster)
