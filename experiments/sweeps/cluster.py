"""Running a sweep's jobs on a Dask cluster. No file system is shared, so all files travel as bytes."""

import contextlib
import logging
import tempfile
import uuid
from collections.abc import Iterator
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Any, TypeAlias

from tankq.agent.checkpoint import checkpoint_file
from tankq.core.archive import replace_files
from tankq.core.errors import TankqError
from tankq.experiments.runs.folder import Run
from tankq.experiments.runs.names import python_file
from tankq.experiments.sweeps.jobs import RUN_FILES, Job, attempt_job
from tankq.experiments.sweeps.local_workers import OnDone

try:
    import distributed
except ImportError as error:
    raise TankqError('--cluster needs an extra: run pip install -e ".[dask]" in the tankq folder.') from error

Files: TypeAlias = dict[str, bytes]

CONNECT_SECONDS, WORKER_SECONDS, STOP_SECONDS = 5, 60, 5


@contextlib.contextmanager
def connected(address: str) -> Iterator[Any]:
    """A client of the cluster, once it has a worker."""
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # each failure gets one message from here
    try:
        distributed.comm.resolve_address(address)  # a client with a malformed address cannot even be closed
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise TankqError(
            f"Cannot reach a Dask scheduler at {address}: check that it is running, and give its address "
            "as tcp://HOST:PORT."
        ) from error
    try:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            raise TankqError(
                f"The cluster at {address} has no workers: start some with `dask worker`."
            ) from error
        yield client
    finally:
        client.close()


def run_on_cluster(jobs: dict[Run, Job], client: Any, on_done: OnDone) -> None:
    """Dask gives a lost worker's job to another. On Ctrl-C, the running jobs send back what they have."""
    stop = distributed.Event(f"tankq-stop-{uuid.uuid4()}", client)
    pending: dict[Any, Run] = {}
    try:
        for run, job in jobs.items():
            needed = {
                name: (python_file(name) or checkpoint_file(name)).read_bytes() for name in job.needed_files()
            }
            parcel = _Parcel(job, _pack(run.folder), needed, stop.name)
            pending[client.submit(_work, parcel, key=f"tankq-{uuid.uuid4()}")] = run
        for future in distributed.as_completed(list(pending), loop=client.loop):
            on_done(pending[future], _collect(future, pending[future]))
            del pending[future]
            future.release()
    except KeyboardInterrupt:
        stop.set()
        with contextlib.suppress(TimeoutError):
            for future in distributed.as_completed(list(pending), loop=client.loop, timeout=STOP_SECONDS):
                _collect(future, pending[future])
        raise


class _Parcel:
    """All that a worker needs. It is an object, so that Dask does not read its text as the keys of tasks."""

    def __init__(self, job: Job, files: Files, needed: Files, stop_name: str) -> None:
        self.job, self.files, self.needed, self.stop_name = job, files, needed, stop_name


def _work(parcel: _Parcel) -> tuple[Files, str]:
    """On a worker: run the job in a temporary folder, and return that run's files and its failure, if any."""
    stop = distributed.Event(parcel.stop_name, distributed.get_client())
    if stop.is_set():
        return {}, ""
    with tempfile.TemporaryDirectory(prefix="tankq-") as temporary:
        run, copies = Run(Path(temporary, "run")), {}
        for number, (name, content) in enumerate(parcel.needed.items()):
            copies[name] = Path(temporary, f"copy_{number}")
            copies[name].write_bytes(content)
        _unpack(parcel.files, run.folder)
        failure = attempt_job(parcel.job, run, copies, lambda: not stop.is_set())
        for name, copy in copies.items():
            failure = failure.replace(str(copy), name)
        return _pack(run.folder), failure


def _collect(future: Any, run: Run) -> str:
    try:
        files, failure = future.result()
    except distributed.KilledWorker:
        return "Every worker that took this run died: check the workers' memory."
    except (CancelledError, OSError) as error:
        raise TankqError("The cluster was lost: run the sweep again, and finished runs are kept.") from error
    except Exception as error:
        raise TankqError(
            f"The cluster raised {error!r}: install this version of tankq on its scheduler and workers."
        ) from error
    with run.locked():
        _unpack(files, run.folder)
    return str(failure)


def _pack(folder: Path) -> Files:
    return {name: (folder / name).read_bytes() for name in RUN_FILES if (folder / name).is_file()}


def _unpack(files: Files, folder: Path) -> None:
    contents = {folder / name: files[name] for name in RUN_FILES if name in files}
    for path in contents:
        path.parent.mkdir(parents=True, exist_ok=True)
    replace_files(contents)
