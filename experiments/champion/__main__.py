"""Makes a run the shipped champion: python -m tankq.experiments.champion RUN"""

import sys

from tankq.experiments.champion import champion_bytes
from tankq.experiments.runs.names import CHAMPION_FILE

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: python -m tankq.experiments.champion RUN")
    CHAMPION_FILE.write_bytes(champion_bytes(sys.argv[1]))
