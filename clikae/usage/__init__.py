"""The tokens that each tank has paid for, their history and their price."""
