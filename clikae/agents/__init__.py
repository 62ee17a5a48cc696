"""Live sessions that scripts drive, and the mail between them."""
