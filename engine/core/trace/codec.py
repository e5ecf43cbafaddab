"""Dataclasses to JSON and arrays, and back. Only the types that the annotations name can be built."""

import math
from collections.abc import Callable
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

_NON_FINITE = ("nan", "inf", "-inf")
_hints = cache(get_type_hints)


class Mismatch(Exception):
    """The document is not what the types describe. The message starts with the place."""


def encode(value: Any, path: str, arrays: dict[str, np.ndarray]) -> Any:
    """A document for strict JSON. Each array goes into `arrays`, and its name into the document."""
    if isinstance(value, np.ndarray):
        # The .npy format has no bfloat16, and every one is a float32.
        arrays[f"{path}.npy"] = value.astype(np.float32) if value.dtype.name == "bfloat16" else value
        return f"{path}.npy"
    if is_dataclass(value):
        named = {"variety": type(value).__name__} if hasattr(value, "VARIETIES") else {}
        return named | {
            f.name: encode(getattr(value, f.name), _join(path, f.name), arrays) for f in fields(value)
        }
    if isinstance(value, dict):
        return {key: encode(item, _join(path, key), arrays) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [encode(item, _join(path, index), arrays) for index, item in enumerate(value)]
    value = value.item() if isinstance(value, np.generic) else value
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def decode(kind: Any, node: Any, path: str, array: Callable[[str], np.ndarray]) -> Any:
    """The value of type `kind` that `node` stands for. Keys that the type lacks are ignored."""
    origin, members = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        # A whole number stays exact wherever the union allows it.
        *others, last = sorted(members, key=lambda member: (member is not NoneType, member is not int))
        for member in others:
            try:
                return decode(member, node, path, array)
            except Mismatch:
                continue
        return decode(last, node, path, array)
    if origin is Literal and isinstance(node, str) and node in members:
        return node
    if origin is tuple and isinstance(node, list):
        kinds = members[:1] * len(node) if members[-1] is ... else members
        if len(kinds) == len(node):
            pairs = enumerate(zip(kinds, node, strict=True))
            return tuple(decode(k, item, _join(path, index), array) for index, (k, item) in pairs)
    if origin is dict and isinstance(node, dict):
        return {_text(key): decode(members[1], item, path, array) for key, item in node.items()}
    if isinstance(kind, type) and is_dataclass(kind) and isinstance(node, dict):
        return _dataclass(kind, node, path, array)
    if kind is np.ndarray and node == f"{path}.npy":
        return array(node)
    if kind is str and isinstance(node, str):
        return _text(node)
    if kind in (NoneType, bool, int, float) and type(node) is kind and _sane(node):
        return node
    if kind is float and (node in _NON_FINITE or (type(node) is int and _sane(node))):
        return float(node)
    raise Mismatch(f"{path or 'the document'} has a value of the wrong kind")


def _dataclass(kind: Any, node: dict[str, Any], path: str, array: Callable[[str], np.ndarray]) -> Any:
    if hasattr(kind, "VARIETIES") and not (kind := kind.VARIETIES.get(str(node.get("variety")))):
        raise Mismatch(f"{path} is of no known variety")
    values = {}
    for field in fields(kind):
        where = _join(path, field.name)
        if field.name in node:
            values[field.name] = decode(_hints(kind)[field.name], node[field.name], where, array)
        elif field.default is MISSING and field.default_factory is MISSING:
            raise Mismatch(f"{where} is missing")
    return kind(**values)


def _sane(node: object) -> bool:
    """No dot product of 64-bit integers is larger."""
    return not isinstance(node, int) or abs(node) < 2**192


def _text(text: str) -> str:
    """JSON can spell half of a surrogate pair, which no file or page could then be written with."""
    return text.encode("utf-8", "replace").decode()


def _join(path: str, name: object) -> str:
    return f"{path}/{name}" if path else str(name)
