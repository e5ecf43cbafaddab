"""Finds the lines of a source on which a pattern occurs."""

import re


def lines_with(pattern: re.Pattern[str], source: str) -> frozenset[int]:
    return frozenset(number for number, line in enumerate(source.split("\n"), 1) if pattern.search(line))
