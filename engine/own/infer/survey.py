"""A compiled kernel, and what can be told of it without running it."""

from collections.abc import Callable
from dataclasses import dataclass

from ...compiler.outline import Compiled, Given, HostLaunch
from ..options import Options
from ..planning.setup import Role
from .usage import Usage


@dataclass(frozen=True, eq=False)
class Survey:
    compiled: Compiled
    usage: Usage
    readings: list[tuple[Role, ...]]
    """Each way to read its parameters, the likeliest first."""
    options: Options
    host: HostLaunch | None
    """As it is written."""
    repairs: tuple[str, ...]
    host_for: Callable[[Given], HostLaunch | None] | None = None
    """Works the host's launch out again for other sizes."""
