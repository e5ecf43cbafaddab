"""One call, as it travels: its key on the way in, and its pickled outcome on the way out.

These pickles pass only between our own processes. Nothing from a user or a file is ever unpickled.
"""

import gc
import hashlib
import inspect
import pickle
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from types import SimpleNamespace
from typing import Any

from ...core.errors import CompileError, InputError, LabError, UnsupportedError


@dataclass(frozen=True)
class JobRequest:
    function: Callable[..., Any]
    arguments: Mapping[str, Any]
    again: object = 0
    """Tells apart requests that are otherwise equal, as when the user asks to run once more."""

    def key(self) -> bytes:
        """A digest of the request with its data, so only someone who has the input can reach its result."""
        digest = hashlib.sha256()
        pickler = pickle.Pickler(SimpleNamespace(write=digest.update), pickle.HIGHEST_PROTOCOL)
        pickler.fast = True  # otherwise the bytes depend on which equal values are one object
        pickler.dump((self.function, sorted(self.arguments.items()), self.again))
        return digest.digest()


def perform(request: JobRequest, progress: Callable[..., object]) -> bytes:
    """Run the request in a worker, and pickle its outcome. A refusal that would recur is an outcome too."""
    from ...analysis.report import Report

    reports = "progress" in inspect.signature(request.function).parameters
    try:
        value = request.function(**request.arguments, **({"progress": progress} if reports else {}))
    except (InputError, CompileError, UnsupportedError) as refusal:
        return pack(refusal)
    for each in value if isinstance(value, tuple | list) else [value]:
        if isinstance(each, Report):
            _ = each.story, each.findings  # analysed here, where it holds up no other session
    return pack(value)


def pack(value: object) -> bytes:
    return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)


def unpack(outcome: bytes) -> Any:
    value = pickle.loads(outcome)
    if isinstance(value, LabError):
        raise value
    return value


def warm() -> None:
    import_module("...explore", __package__)
    import_module("...figures.payload", __package__)
    # A job makes many small objects and few cycles. The usual searches for those take a tenth of its time.
    gc.freeze()
    gc.set_threshold(50_000)
