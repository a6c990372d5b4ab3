"""The built-in opponents: Robocode's sample robots, and the rivals."""
