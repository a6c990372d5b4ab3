"""Measuring players beside their baselines."""
