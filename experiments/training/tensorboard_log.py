"""A run's metrics as TensorBoard events, in its folder `tensorboard`."""

import time
from collections.abc import Sequence
from typing import Self

from tankq.core.errors import TankqError
from tankq.experiments.runs.folder import Run
from tankq.experiments.runs.metrics import Row

try:
    from tensorboard.backend.event_processing.event_file_loader import LegacyEventFileLoader
    from tensorboard.compat.proto.event_pb2 import Event
    from tensorboard.compat.proto.summary_pb2 import Summary
    from tensorboard.summary.writer.event_file_writer import EventFileWriter
except ImportError as error:
    raise TankqError(
        '--tensorboard needs an extra: run pip install -e ".[tensorboard]" in the tankq folder.'
    ) from error

SUFFIX = ".tankq"


class TensorBoardLog:
    """Adds the rows that no earlier log has. Those stay, since a running TensorBoard may be reading them."""

    def __init__(self, run: Run) -> None:
        if str(run.folder).encode(errors="ignore").decode() != str(run.folder):
            raise TankqError(f"TensorBoard cannot log in {run.folder}, whose name is not UTF-8: rename it.")
        self.run = run

    def __enter__(self) -> Self:
        folder = self.run.folder / "tensorboard"
        events = (LegacyEventFileLoader(str(file)).Load() for file in folder.glob(f"events.*{SUFFIX}"))
        self.last_step = max((e.step for log in events for e in log if e.HasField("summary")), default=-1)
        self.writer = EventFileWriter(str(folder), flush_secs=2, filename_suffix=SUFFIX)
        return self

    def catch_up(self, rows: Sequence[Row]) -> None:
        for row in rows:
            if row["step"] > self.last_step:
                self.last_step = int(row["step"])
                tags = {name: name.encode(errors="replace").decode() for name in row if name != "step"}
                summary = Summary(
                    value=[Summary.Value(tag=tags[name], simple_value=row[name]) for name in tags]
                )
                self.writer.add_event(Event(wall_time=time.time(), step=self.last_step, summary=summary))

    def __exit__(self, *_: object) -> None:
        try:
            if self.run.agent_file.exists():  # only there is the row for the last step
                self.catch_up(self.run.rows())
        finally:
            self.writer.close()
