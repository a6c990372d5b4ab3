"""The `duel` design: senses that predict, for play against the strongest robots."""
