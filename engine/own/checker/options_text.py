"""Keywords of `check`, as words of the command."""

from collections.abc import Mapping
from typing import Any


def as_options(settings: Mapping[str, Any]) -> list[str]:
    pairs = [(name, value) for name, value in settings.items() if name != "args"]
    pairs += [("arg", f"{name}={value}") for name, value in settings.get("args", {}).items()]
    words = []
    for name, value in pairs:
        flag = f"--{name.replace('_', '-')}"
        words += [f"{flag}={value}"] if str(value).startswith("-") else [flag, str(value)]
    return words
