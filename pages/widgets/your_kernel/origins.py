"""Where each setting of a check came from, and where the reader has overridden the source's launch."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from reduction_lab.engine.compiler.outline import HostLaunch
from reduction_lab.engine.core.data.counts import parse_size
from reduction_lab.engine.core.errors import InputError
from reduction_lab.engine.core.geometry import dim3
from reduction_lab.engine.core.trace.data import Trace

MOST_TAKEN = 2**20
"""A benchmark's n would only run into the time limit, so the reader is left to choose one."""


@dataclass(frozen=True)
class Origin:
    value: str
    words: str
    tone: Literal["read", "assumed", "wanted"]


def taken(host: HostLaunch | None) -> dict[str, str]:
    """What `check` must be told of the source's launch. It reads the rest by itself."""
    if not host:
        return {}
    names = ("block",) if math.prod(host.shape or ()) > MOST_TAKEN else ("n", "block")
    return {name: value for name, value in host.settings.items() if name in names}


def origins(host: HostLaunch | None, trace: Trace | None) -> dict[str, Origin]:
    """What stands in for each field, should it be empty. Before a check, only n and the block are known."""
    found, line = {}, f"from line {host.line}" if host else "from the code"
    if trace:
        used = {"shared bytes": 0, **trace.settings}
        for name, source in trace.sources.items():
            if name in used and source != "given":
                found[name.replace(" ", "_")] = Origin(
                    str(used[name]), line if source == "read" else source, source
                )
        if "shared bytes" not in trace.sources:
            found["shared_bytes"] = Origin("", "not used", "assumed")
        if trace.op is None:
            found["op"] = Origin("", "not recognised", "wanted")
        found.setdefault("dtype", Origin(trace.dtype, "", "read"))
        if "per" in used:
            found["per"] = Origin(str(used["per"]), "assumed", "assumed")
    if host and host.shape:
        found["n"] = Origin("", f"line {host.line} has too many", "wanted")
    return found | {name: Origin(value, line, "read") for name, value in taken(host).items()}


def overridden(host: HostLaunch | None, given: Mapping[str, str]) -> dict[str, str]:
    """The fields that contradict the launch, each with its value there, if that is a fixed one."""
    if not host:
        return {}
    written = {"grid": "", "shared_bytes": "0" if host.shared_bytes == 0 else "", **host.settings}
    if "n" not in taken(host):
        written.pop("n", None)
    return {name: value for name, value in written.items() if not _agree(given.get(name, value), value)}


def _agree(given: str, written: str) -> bool:
    with suppress(InputError):
        return dim3(parse_size("", given)) == dim3(parse_size("", written))
    return given == written
