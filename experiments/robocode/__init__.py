"""The bridge to real Robocode: exporting a player as a Java robot, and judging it in headless battles."""
