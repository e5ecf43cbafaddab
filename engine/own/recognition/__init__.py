"""Tells which problem a run solved, from the values that went in and came out.

`check`, `grade` and `exec` all use it. It sees no source, and a name can only accuse.
"""
