"""Plain data, and pure functions over it."""
