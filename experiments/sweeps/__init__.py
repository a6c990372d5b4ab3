"""Grids of settings, trained on all cores or a cluster."""
