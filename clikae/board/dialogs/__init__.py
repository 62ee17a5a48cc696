"""The questions that the board asks. Escape backs out of each."""
