"""Numba: finding the device code in a script, checking it against the allow-list, and compiling it."""
