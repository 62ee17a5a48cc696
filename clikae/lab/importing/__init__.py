"""Reading a run from a file: a clikae export, or an OpenTelemetry trace."""
