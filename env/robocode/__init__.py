"""Real Robocode: finding it, running it headless, and seating Java robots."""
