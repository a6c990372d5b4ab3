"""Workers on a Dask cluster. No file system is shared, so all files travel as bytes."""

import contextlib
import functools
import logging
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from tankq.core.archive import read_header, replace_files
from tankq.core.errors import TankqError
from tankq.experiments.runs.folder import Run
from tankq.experiments.runs.trust import design_code, remember
from tankq.experiments.workers.inputs import Input
from tankq.experiments.workers.tasks import Failure, Task, Workers, Workplace

try:
    import distributed
except ImportError as error:
    raise TankqError('--cluster needs an extra: run pip install -e ".[dask]" in the tankq folder.') from error

type Files = dict[str, bytes]

CONNECT_SECONDS = 5
WORKER_SECONDS = 60  # to wait for the first worker
STOP_SECONDS = 5  # to wait after Ctrl-C for the running tasks' files


@contextlib.contextmanager
def cluster_workers(address: str) -> Iterator[Workers]:
    """Waits for the cluster to have a worker."""
    logging.getLogger("distributed").handlers = [logging.NullHandler()]  # a failure gets one line, from here
    try:
        distributed.comm.resolve_address(address)  # a client with a malformed address cannot even be closed
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise TankqError(
            f"Cannot reach a Dask scheduler at {address}: check that it is running, and give its address "
            "as tcp://HOST:PORT."
        ) from error
    try:
        with _explaining_errors(client):
            try:
                client.wait_for_workers(1, timeout=WORKER_SECONDS)
            except distributed.WorkerStartTimeoutError as error:
                raise TankqError(
                    f"The cluster at {address} has no workers: start some with `dask worker`."
                ) from error
        yield functools.partial(_run, client)
    finally:
        with contextlib.suppress(Exception):
            client.close()


@contextlib.contextmanager
def _explaining_errors(client: Any) -> Iterator[None]:
    """Dask reports a lost scheduler by many kinds of exception, so the client is asked instead."""
    try:
        yield
    except TankqError:
        raise
    except Exception as error:
        if client.status != "running" or client.scheduler_comm is None or client.scheduler_comm.closed():
            raise TankqError(
                "The Dask scheduler was lost: start it and run the same command again. Finished work is kept."
            ) from error
        raise TankqError(
            f"The cluster raised {error!r}: install this version of tankq on its scheduler and workers."
        ) from error


def _run(client: Any, tasks: Iterable[Task]) -> None:
    """If a worker is lost, Dask itself gives its task to another."""
    pending: dict[Any, Task] = {}
    sent: dict[Input, Any] = {}  # each input travels once
    with _explaining_errors(client):
        stop = distributed.Event(f"tankq-stop-{uuid.uuid4()}", client)
        try:
            for task in tasks:
                for each in set(task.inputs.values()) - sent.keys():
                    sent[each] = client.submit(_identity, each, pure=False)
                payload = _Payload(task.work, list(task.inputs), _pack(task.folder), stop.name)
                inputs = [sent[each] for each in task.inputs.values()]
                pending[client.submit(_work, payload, *inputs, pure=False)] = task
            for future in distributed.as_completed(list(pending), loop=client.loop):
                pending[future].on_done(_collect(future, pending[future]))
                del pending[future]
                future.release()
        except KeyboardInterrupt:
            with contextlib.suppress(Exception):  # the running tasks send back what they have, if they can
                stop.set()
                for future in distributed.as_completed(list(pending), loop=client.loop, timeout=STOP_SECONDS):
                    _collect(future, pending[future])
            raise


def _identity(value: Input) -> Input:
    """As a Dask task, this keeps an input on the cluster for all the tasks that need it."""
    return value


class _Payload:
    """What a worker is sent. It is no tuple, in which Dask would take the strings for keys of tasks."""

    def __init__(self, work: Callable[[Workplace], Any], names: list[str], files: Files, stop: str) -> None:
        self.work, self.names, self.files, self.stop = work, names, files, stop


def _work(payload: _Payload, *inputs: Input) -> tuple[Files, Any]:
    """On a worker: do the work in a temporary folder, and return that folder's files and the result."""
    stop = distributed.Event(payload.stop, distributed.get_client())
    if stop.is_set():
        return {}, None
    with tempfile.TemporaryDirectory(prefix="tankq-") as temporary:
        folder = Path(temporary, "run")
        copies = {
            name: each.copy_in(Path(temporary)) for name, each in zip(payload.names, inputs, strict=True)
        }
        for file in (copy for copy in copies.values() if copy.suffix == ".npz"):
            remember(design_code(read_header("agent", file)["problem"]))  # the sender has checked its trust
        _unpack(payload.files, folder)
        result = payload.work(Workplace(folder, copies, lambda: not stop.is_set()))
        return {name: data for name, data in _pack(folder).items() if data != payload.files.get(name)}, result


def _collect(future: Any, task: Task) -> Any:
    """Writes the files that came back into the task's folder, and returns its result."""
    try:
        files, result = future.result()
    except distributed.KilledWorker:
        return Failure("Every worker that took it died: check the workers' memory.")
    if task.folder and files:
        with Run(task.folder).locked():
            _unpack(files, task.folder)
    return result


def _pack(folder: Path | None) -> Files:
    if folder is None:
        return {}
    files = filter(Path.is_file, folder.rglob("[!.]*"))
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def _unpack(files: Files, folder: Path) -> None:
    contents = {folder / name: data for name, data in files.items()}
    for path in contents:
        if not path.resolve().is_relative_to(folder.resolve()):
            raise TankqError(f"A worker sent back {path}, which is outside its run: check the cluster.")
        path.parent.mkdir(parents=True, exist_ok=True)
    replace_files(contents)
