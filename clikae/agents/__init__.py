"""Named, running sessions that scripts can drive."""
