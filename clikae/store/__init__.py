"""The store on disk: its settings, its tanks, and the boundaries between them."""
