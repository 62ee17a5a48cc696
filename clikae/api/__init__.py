"""The Python API. `clikae.__all__` names what it offers, and the rest is internal."""
