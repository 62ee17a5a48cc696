"""Mail between agents."""
