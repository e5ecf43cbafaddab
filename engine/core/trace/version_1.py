"""Bringing a version-1 document up to version 2."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..number_types import TYPES, sized
from .codec import Mismatch

Arrays = Callable[[str], np.ndarray]

# By kind, or by kind and detail: the variety, and the names of the hazard's `numbers`.
_VARIETIES = {
    "race": ("Race", "cell_bytes other_time"),
    "oob": ("OutOfBounds", "array_bytes cell_bytes access_bytes"),
    "uninit": ("UnwrittenRead", "reaches_output"),
    "uninit register": ("UnsetVariable", ""),
    "barrier": ("DivergentBarrier", "arrived threads"),
    "barrier never-arrive": ("LanesNeverCome", "mask missing"),
    "bad never-arrive": ("LanesNeverCome", "mask missing"),
    "bad mask-omits": ("MaskOmitsLane", "mask"),
    "bad absent-lane": ("AbsentLane", "reaches_output"),
    "narrowing": ("Narrowing", "before after bits"),
    "overflow": ("Wraparound", "left right result bits"),
    "overflow float": ("FloatOverflow", "left right"),
    "overflow cut": ("DoesNotFit", "before after bits"),
    "wrong": ("DroppedInput", "home_cell"),
    "wrong repeated": ("RepeatedInput", "times"),
    "wrong constant": ("StrayConstant", "value times"),
    "wrong never-stored": ("AnswerNeverStored", ""),
    "wrong stored": ("WrongAnswerStored", ""),
}
_LOSES = {"cut": "range", "to-integer": "fraction", "to-float": "digits"}


def migrate(trace: Any, array: Arrays) -> tuple[Any, Arrays]:
    """The trace's document and its arrays, as version 2 has them."""
    try:
        events = trace["events"] | {"type": "events/type.npy"}
        trace = trace | {"events": events, "hazards": [_hazard(old) for old in trace["hazards"]]}
    except (KeyError, TypeError, AttributeError):
        raise Mismatch("its events or hazards are not those of version 1") from None
    return trace, lambda name: _types(array) if name == events["type"] else array(name)


def _hazard(old: dict[str, Any]) -> dict[str, Any]:
    """With every key that `detail` could stand for: a variety ignores those that it lacks."""
    (family, _, space), detail = old["kind"].partition("-"), old["detail"]
    variety, names = _VARIETIES.get(f"{family} {detail}") or _VARIETIES[family]
    new = old | dict(zip(names.split(), old.get("numbers", ()), strict=False))
    return new | {
        "variety": variety,
        "space": detail if family == "uninit" else space,
        **dict.fromkeys(("outside", "operation", "fate"), detail),
        "same_value": detail == "same-value",
        "other_exited": detail == "left",
        "at_barrier": family == "barrier",
        "reaches_output": bool(new.get("reaches_output")),
        "lane": old.get("cell"),
        "loses": _LOSES.get(detail.removesuffix("-latent")),
        "latent": detail.endswith("-latent"),
    }


def _types(array: Arrays) -> np.ndarray:
    size, is_float = array("events/size.npy"), array("events/is_float.npy")
    if size.shape != is_float.shape:
        raise Mismatch("the events' columns differ in length")
    types = np.where(size == 0, 0, len(TYPES)).astype(np.int8)
    for nbytes in (1, 2, 4, 8):
        whole = sized("signed", nbytes)
        real = sized("float", nbytes) if nbytes > 1 else whole
        types[size == nbytes] = np.where(is_float[size == nbytes], real.code, whole.code)
    return types
