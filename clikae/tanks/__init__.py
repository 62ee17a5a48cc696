"""Making, moving and removing tanks, with their aliases and launchers."""
