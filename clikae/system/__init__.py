"""One owner for each thing outside the process: files, programs, the terminal."""
