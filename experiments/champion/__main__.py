"""Makes a run the shipped champion: python -m tankq.experiments.champion RUN"""

import sys

from tankq.agent.agent import Agent
from tankq.experiments.runs.names import CHAMPION_FILE

if __name__ == "__main__":
    Agent.load(sys.argv[1]).frozen().save(CHAMPION_FILE)
