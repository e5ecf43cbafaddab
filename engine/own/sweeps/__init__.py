"""Checks one kernel on many sizes and kinds of data."""
