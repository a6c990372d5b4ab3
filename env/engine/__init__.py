"""Robocode's physics: both tanks' orders in, the next state and each tank's events out."""
