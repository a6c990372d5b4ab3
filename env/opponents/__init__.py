"""The built-in opponents: Robocode's sample robots, the rivals, the strangers and `master`."""
