"""What happens at a limit: noticing it, deciding, moving the work, and waiting."""
