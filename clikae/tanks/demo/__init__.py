"""The made-up fleet of `clikae demo`."""
