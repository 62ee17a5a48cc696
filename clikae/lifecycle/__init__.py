"""Making tanks and changing their standing."""
