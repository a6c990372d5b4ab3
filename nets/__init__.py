"""A backpropagation network with one hidden layer."""

from tankq.nets.network import Fit, Network

__all__ = ["Fit", "Network"]
