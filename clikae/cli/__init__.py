"""The command line. Each verb parses its words, calls `ops`, and prints the result."""
