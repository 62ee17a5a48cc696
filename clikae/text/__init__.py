"""Every error and notice: its code, its parameters, and its words."""
