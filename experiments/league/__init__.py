"""A round robin among any players, ranked by average score share."""
