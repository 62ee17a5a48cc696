"""The store, its tanks, and how much fuel each has."""
