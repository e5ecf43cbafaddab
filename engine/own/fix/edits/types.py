"""For a value that loses its fraction or its range: a wider type for all that holds partial results."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ....compiler.syntax.changes import Change
from ....compiler.syntax.code import is_atomic
from ....compiler.syntax.spelling import swap
from ....compiler.syntax.tree import Node
from ....core.number_types import NAMED
from ....core.trace.hazards import Hazard, Narrowing
from .edit import Edit
from .launch import made_for, shared_bytes
from .scene import EditContext

_HALVES = re.compile(r"__(float2half|half2float|float2bfloat16|bfloat162float)(_rn)?")


def _holds_less(dtype: str, wide: str) -> bool:
    if not dtype or dtype == "bool":
        return False
    narrow, target = NAMED[dtype], NAMED[wide]
    return narrow.size < target.size or (target.is_float and not narrow.is_float)


def widen(scene: EditContext, hazard: Hazard) -> Iterator[Edit]:
    data = NAMED[scene.dtype]
    wider = "int64" if not data.is_float else "float32" if data.size < 4 else "float64"
    for wide in dict.fromkeys(
        [scene.dtype, wider][: 1 if isinstance(hazard, Narrowing) and hazard.loses != "range" else 2]
    ):
        for outputs in (
            [],
            [name for name in scene.outputs if _holds_less(scene.symptoms.dtypes[name], wide)],
        ):
            if edit := _widened(scene, wide, outputs):
                yield edit


def keep_precision(scene: EditContext, hazard: Hazard) -> Iterator[Edit]:
    """A long chain of additions rounds away much of what it adds."""
    if scene.dtype == "float32" and scene.n > 2**12 and (edit := _widened(scene, "float64", [])):
        yield replace(edit, cost=2.5, guess=True)


def _narrow(scene: EditContext, wide: str, outputs: list[str]) -> list[Node]:
    """The declarations, functions, casts and conversions that keep inputs in too narrow a type."""
    found = []
    for node in scene.code.walk("declare", "function", "cast", "call"):
        kind = node.left if node.kind == "call" and len(node.items) == 1 else node.type
        if not _holds_less(scene.dtype_named(kind.text), wide):
            continue
        if node.kind == "declare":
            passed = scene.code.arrays(node.left) & scene.symptoms.roles.keys()
            holds = passed <= set(outputs) if passed else scene.carries(node.left)
        elif node.kind == "function":
            holds = any(scene.carries(jump.right) for jump in node.walk("jump"))
        else:
            target = node.around("assign", "declare").left
            holds = "*" not in kind.text and (scene.carries(node) or scene.carries(target))
        if holds:
            found.append(node)
    return found


def _widened(scene: EditContext, wide: str, outputs: list[str]) -> Edit | None:
    narrow = _narrow(scene, wide, outputs)
    changes = _in_python(scene, narrow, wide) if scene.python else _in_cpp(scene, narrow, wide, outputs)
    settings: dict[str, object] = {}
    written = wide if scene.python else NAMED[wide].cpp
    duty = f"The host code must also change {' and '.join(outputs)} to {written}." if outputs else ""
    if outputs and scene.python:
        # A later pass reads the last one's results, so then all of it is checked in the wider type.
        typed = {"args": dict.fromkeys(outputs, f"output:{wide}")}
        settings |= {"dtype": wide} if scene.symptoms.passes else typed
        if allocations := _allocations(scene, outputs, wide):
            changes, duty = [*changes, *allocations], ""
    if not (narrow or outputs):
        return None
    for dynamic in [node for node in narrow if "extern" in node.words][:1]:
        size = (
            scene.symptoms.shared_bytes * NAMED[wide].size // NAMED[scene.dtype_named(dynamic.type.text)].size
        )
        if size != scene.symptoms.shared_bytes:
            changes += shared_bytes(scene, size, wide)
            settings["shared_bytes"] = size
    names = list(dict.fromkeys([*(node.left.text for node in narrow if node.kind == "declare"), *outputs]))
    advice = f"Change {', '.join(names) or 'the conversion'} to {written} on @"
    at = narrow[0].start if narrow else scene.code.kernel.start
    why = "so that every partial result fits in its type"
    return Edit(advice, why, at, changes, 1 + len(outputs) / 2, settings, duty)


def _in_python(scene: EditContext, narrow: list[Node], wide: str) -> list[Change]:
    kinds = [node.left if node.kind == "call" else node.type for node in narrow]
    changes = [swap(kind, re.sub(r"\w+(?=['\"]?$)", wide, kind.text)) for kind in kinds]
    bare = [kind.text for kind in kinds if kind.kind == "name"]
    for statement in scene.code.root.items if bare else []:
        imported = re.findall(r"\w+", statement.text) if statement.text.startswith("from numba") else []
        if old := next((name for name in bare if name in imported), ""):
            still_used = sum(name.text == old for name in scene.code.root.walk("name")) > bare.count(old)
            names = [old] if still_used else []
            if wide not in imported:
                names.append(wide)
            pattern = rf"\b{old}\b" if names else rf",\s*\b{old}\b|\b{old}\s*,\s*"
            return [*changes, swap(statement, re.sub(pattern, ", ".join(names), statement.text, count=1))]
    return changes + (scene.layout.top([f"from numba import {wide}"]) if bare else [])


def _allocations(scene: EditContext, outputs: list[str], wide: str) -> list[Change]:
    """Changes the type of the outputs where the host code allocates them."""
    changes = []
    for made in (made for name in outputs for made in made_for(scene, name)):
        kinds = [
            n
            for n in made.walk()
            if n.parent.kind == "call" and (n.op == "dtype" or scene.dtype_named(n.text))
        ]
        changes += [swap(kind, f'"{wide}"') for kind in kinds[:1]]
    return changes


def _in_cpp(scene: EditContext, narrow: list[Node], wide: str, outputs: list[str]) -> list[Change]:
    code, name, changes = scene.code, NAMED[wide].cpp, []
    for node in narrow:
        kind = node.left if node.kind == "call" else node.type
        siblings = node.parent.items if node.kind == "declare" and node.parent.kind == "simple" else [node]
        if all(each in narrow for each in siblings):
            fixed_width = kind.text.endswith("32_t") and wide == "int64"
            plain = f"({name})" if node.kind == "call" and " " in name else name
            changes.append(swap(kind, kind.text.replace("32", "64") if fixed_width else plain))
        else:  # `int i = 0, total = 0;`
            head = code.text[node.parent.start : kind.start]
            parts = [f"{head}{name if each in narrow else kind.text} {each.text};" for each in siblings]
            changes += scene.layout.replace(node.parent, parts)
    widened = {node.left.text for node in narrow} | set(outputs)
    for call in code.walk("call"):
        if (
            is_atomic(call)
            and wide == "int64"
            and call.op == "atomicAdd"
            and code.arrays(call.items[0]) & widened
        ):
            changes.append(Change(call.items[0].start, call.items[0].start, "(unsigned long long*)"))
        elif _HALVES.fullmatch(call.op) and not scene.loads(call):
            changes.append(swap(call, call.items[0].text))
        elif call.op == "__hadd":
            sides = [f"float({each.text})" if scene.is_input(each) else each.text for each in call.items]
            changes.append(swap(call, " + ".join(sides)))
    products = [
        n for n in code.walk("binary") if n.op == "*" and scene.is_input(n.left) and wide != scene.dtype
    ]
    return changes + [Change(each.start, each.start, f"({name})") for each in products]
