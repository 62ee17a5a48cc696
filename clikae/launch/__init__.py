"""A tank and a wish become one plan, which is then run."""
