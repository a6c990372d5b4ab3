import sys

from tankq.experiments.cli import main

if __name__ == "__main__":
    sys.exit(main())
