"""What a robot works out from its own state, scans and events. Nothing here can reach the enemy's record."""
