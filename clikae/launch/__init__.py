"""Starting an engine: a tank and a request become one plan, which is then run."""
