"""clikae's version."""

VERSION = "0.30.0"
