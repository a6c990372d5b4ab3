import contextlib
import pickle

import pytest

from tankq.experiments.workers.tasks import Workplace


class InProcess:
    """Workers that need no process started, and count their `tasks`."""

    def __init__(self, scratch):
        self.scratch, self.tasks = scratch, 0

    def __call__(self, tasks):
        for task in tasks:
            self.tasks += 1
            copies = {name: files.on_this_machine(self.scratch) for name, files in task.inputs.items()}
            task.on_done(pickle.loads(pickle.dumps(task.work))(Workplace(task.folder, copies)))


@pytest.fixture
def in_process(tmp_path_factory, monkeypatch):
    """They also stand in for the local workers of any command that is not given --workers."""
    from tankq.experiments import workers

    stand_in, real = InProcess(tmp_path_factory.mktemp("copies")), workers.local_workers
    monkeypatch.setattr(
        workers, "local_workers", lambda count: real(count) if count else contextlib.nullcontext(stand_in)
    )
    return stand_in
