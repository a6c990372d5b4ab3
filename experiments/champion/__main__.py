"""Makes a run the shipped champion."""

import argparse

from tankq.experiments.champion import champion_bytes, one_line_errors
from tankq.experiments.runs.names import CHAMPION_FILE

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m tankq.experiments.champion", description=__doc__)
    parser.add_argument("run", help="the run's folder")
    with one_line_errors():
        CHAMPION_FILE.write_bytes(champion_bytes(parser.parse_args().run))
