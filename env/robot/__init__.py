"""All that runs inside a tank: senses, steering, features and actions."""
