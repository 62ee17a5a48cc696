"""What clikae can ask of an engine: one base class for each of nine abilities.

An adapter subclasses these, and hands them out from its `Engine`. A method with a body is a
default that suits most engines. An abstract one must be written.
"""
