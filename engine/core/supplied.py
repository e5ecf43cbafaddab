"""What a lower layer offers but a higher one does, such as a report's view in a notebook.

The front door says where each is found. It is imported when it is first wanted.
"""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

_HOMES: dict[str, str] = {}


def supply(service: str, home: str) -> None:
    """`home` is `module:function`."""
    _HOMES[service] = home


def supplied(service: str) -> Callable[..., Any]:
    return resolve_name(_HOMES[service])
