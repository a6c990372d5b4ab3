"""Real Robocode: finding it and its robots, and playing battles in it with no window."""
