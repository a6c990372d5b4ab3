"""A run's metrics as TensorBoard events, in its folder `tensorboard`."""

import math
import time
from collections.abc import Sequence
from typing import Self

from tankq.core.errors import TankqError
from tankq.experiments.runs.folder import Row, Run

try:
    from tensorboard.compat.proto.event_pb2 import Event
    from tensorboard.compat.proto.summary_pb2 import Summary
    from tensorboard.summary.writer.event_file_writer import EventFileWriter
except ImportError as error:
    raise TankqError(
        '--tensorboard needs an extra: run pip install -e ".[tensorboard]" in the tankq folder.'
    ) from error

SUFFIX = ".tankq"


class TensorBoardLog:
    """Starts afresh each time, so that a resumed run's events are exactly the rows of its metrics.csv."""

    def __init__(self, run: Run) -> None:
        self.run, self.logged = run, 0

    def __enter__(self) -> Self:
        folder = self.run.folder / "tensorboard"
        for earlier in folder.glob(f"events.out.tfevents.*{SUFFIX}"):
            earlier.unlink()
        self.writer = EventFileWriter(str(folder), flush_secs=2, filename_suffix=SUFFIX)
        return self

    def catch_up(self, rows: Sequence[Row]) -> None:
        """Log those of the run's rows that are new."""
        for row in rows[self.logged :]:
            values = [
                Summary.Value(tag=name, simple_value=value)
                for name, value in row.items()
                if name != "step" and not math.isnan(value)
            ]
            summary = Summary(value=values)
            self.writer.add_event(Event(wall_time=time.time(), step=int(row["step"]), summary=summary))
            self.logged += 1

    def __exit__(self, *_: object) -> None:
        try:
            if self.run.metrics_file.exists():  # only there is the row for the last step
                columns = self.run.metrics()
                rows = zip(*columns.values(), strict=True)
                self.catch_up([dict(zip(columns, row, strict=True)) for row in rows])
        finally:
            self.writer.close()
