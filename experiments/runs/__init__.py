"""Run folders and their configs."""
