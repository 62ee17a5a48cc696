"""Headless work: one run, a burn that outlasts a dry tank, and one question to many tanks."""
