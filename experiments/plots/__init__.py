"""Plots of what runs and agents have recorded."""

from tankq.experiments.plots.learning import plot

__all__ = ["plot"]
