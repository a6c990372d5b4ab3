"""The command line, and all it runs: training runs, evaluation, plots, sweeps, Robocode and benchmarks."""
