"""All that is known about each engine."""
