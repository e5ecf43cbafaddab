"""The edits for a Triton kernel: masks, padding, its block's size, atomics and the autotuner's resets."""

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import permutations
from typing import Any

from ....compiler.python.script import argument
from ....compiler.triton.uses import called
from ....core.number_types import number_type
from ....core.trace import hazards
from ....core.trace.hazards import Hazard
from .edit import Edit, Symptoms
from .triton_code import TritonCode, mask_of

_ATOMICS = {"add": "atomic_add", "max": "atomic_max", "min": "atomic_min"}


def triton_edits(text: str, symptoms: Symptoms) -> list[Edit]:
    code, edits = TritonCode(text, symptoms.kernel, symptoms.faults[0][0].at.line), []
    for number, (hazard, *_) in enumerate(symptoms.faults):
        for proposer in _PROPOSERS.get(type(hazard), (right_padding, larger_block)):
            edits += [
                replace(e, cost=e.cost + number, fault=number) for e in proposer(code, symptoms, hazard)
            ]
    return edits


def _paddings(code: TritonCode, symptoms: Symptoms) -> list[str]:
    """The values that may change nothing here, the likeliest first."""
    dtype = number_type(
        next(symptoms.dtypes[name] for name, role in symptoms.roles.items() if role == "input")
    )
    values = {"add": "0.0", "max": '-float("inf")', "min": 'float("inf")'}
    if not dtype.is_float:
        values = {"add": "0", "max": str(dtype.lowest), "min": str(dtype.highest)}
    picks = [op for call in code.calls for op in ("max", "min") if op in called(call)]
    likely = [symptoms.operator] if symptoms.operator in values else [*picks, "add"]
    return [values[str(op)] for op in dict.fromkeys(likely if symptoms.op else likely[:1])]


def add_mask(code: TritonCode, symptoms: Symptoms, hazard: Hazard) -> Iterator[Edit]:
    """Every unmasked access with the same offsets gets it, since they all run past the end together."""
    unmasked = [each for each in code.accesses() if not mask_of(each)]
    for access in (each for each in code.accesses(hazard.at.line) if each in unmasked):
        for rank, (mask, needs) in enumerate(_masks(code, symptoms, access)):
            alike = [each for each in unmasked if needs <= {*map(ast.unparse, code.offsets(each.args[0]))}]
            loads = any(called(each) == "load" for each in alike)
            for cost, other in enumerate(_paddings(code, symptoms) if loads else [""]):
                changes = [
                    code.with_arguments(
                        each, f"mask={mask}, other={other}" if called(each) == "load" else f"mask={mask}"
                    )
                    for each in alike
                ]
                where = "the access on @" if len(alike) == 1 else f"the access on @ and {len(alike) - 1} more"
                yield Edit(
                    f"Give {where} mask={mask}{f', with other={other}' if other else ''}",
                    "so that the offsets past the end are left alone",
                    code.start(access),
                    changes,
                    1 + rank / 10 + cost / 4,
                )


def _masks(code: TritonCode, symptoms: Symptoms, access: ast.Call) -> Iterator[tuple[str, set[str]]]:
    """Each with the offsets that it tests."""
    sizes = ("count", "columns", "rows")
    bounds = [name for size in sizes for name, role in symptoms.roles.items() if role == size]
    bounds.sort(key=lambda name: "stride" in name.lower())
    arrays = {name for name, role in symptoms.roles.items() if role in ("input", "output", "scratch")}
    parts = [
        each
        for each in code.offsets(access.args[0])
        if not arrays & set(re.findall(r"\w+", ast.unparse(each)))
    ]
    axes = list(dict.fromkeys(ast.unparse(each) for each in parts if isinstance(each, ast.Subscript)))
    if len(axes) == 2:
        for pair in permutations(bounds[:4], 2):
            yield " & ".join(f"({axis} < {bound})" for axis, bound in zip(axes, pair, strict=True)), set(axes)
    texts = axes or dict.fromkeys(
        map(ast.unparse, sorted(parts, key=lambda each: not isinstance(each, ast.Name)))
    )
    for offsets in list(texts)[:3]:
        for bound in bounds[:3]:
            test = f"{offsets} < {bound}"
            named = (
                a.targets[0]
                for a in code.assignments
                if a.lineno < access.lineno and ast.unparse(a.value) == test
            )
            yield next(map(ast.unparse, named), test), {offsets}


def right_padding(code: TritonCode, symptoms: Symptoms, hazard: Hazard) -> Iterator[Edit]:
    why = "so that the masked cells do not change the result"
    for value in _paddings(code, symptoms):
        for load in (each for each in code.accesses() if called(each) == "load" and mask_of(each)):
            other, cost = argument(load, 2, "other"), 1.0 if load.lineno == hazard.at.line else 1.2
            change = code.replaced(other, value) if other else code.with_arguments(load, f"other={value}")
            yield Edit(f"Give the load on @ other={value}", why, code.start(load), [change], cost)
        for zeros in (
            each for each in code.calls if called(each) == "zeros" and each.args and "inf" in value
        ):
            name, end = code.written(zeros.func).removesuffix("zeros") + "full", code.end(zeros.args[0])
            changes = [
                code.replaced(zeros.func, name),
                replace(code.replaced(zeros, f", {value}"), start=end, end=end),
            ]
            yield Edit(f"Start from {value} on @", "which every value beats", code.start(zeros), changes, 1.3)


def larger_block(code: TritonCode, symptoms: Symptoms, hazard: Hazard) -> Iterator[Edit]:
    why, length = "so that one block holds a whole row", symptoms.shape[-1]
    sizes = [name for name, role in symptoms.roles.items() if role in ("columns", "count")]
    for tile in code.tiles():
        launches = code.passed(tile)
        for size in sorted(sizes, key=lambda name: "stride" in name.lower())[:1]:
            pairs = [(a, b) for a, b in zip(launches, code.passed(size), strict=True) if a and b]
            values = [f"triton.next_power_of_2({code.written(passed)})" for _, passed in pairs]
            if pairs and re.search(r"^import triton\b(?! as|\.)", code.text, re.M):
                changes = [code.replaced(old, value) for (old, _), value in zip(pairs, values, strict=True)]
                yield Edit(f"Launch with {tile}={values[0]} on @", why, changes[0].start, changes, 1.1)
        if not any(launches):
            value = str(1 << (length - 1).bit_length())
            settings = {"args": {tile: value}}
            yield Edit(f"Launch with {tile}={value}", why, code.start(code.kernel), (), 1.5, settings)


def make_atomic(code: TritonCode, symptoms: Symptoms, hazard: hazards.Race) -> Iterator[Edit]:
    lines = (hazard.at.line, hazard.other.line) if hazard.reach == 2 else ()
    for store in {each for line in lines for each in code.accesses(line) if called(each) == "store"}:
        if not (value := argument(store, 1, "value")):
            continue
        update = _update(code, store.args[0], code.value_of(value))
        operator, term = update or (symptoms.operator, value)
        if operator in _ATOMICS:
            name = code.written(store.func).removesuffix("store") + _ATOMICS[operator]
            yield Edit(
                f"Use {name} in place of the store on @",
                "so that no program overwrites what another has added",
                code.start(store),
                [code.replaced(store.func, name), code.replaced(value, code.written(term))],
                duty="" if update else f"The host must reset {hazard.array} before every launch.",
                guess=not update,
            )


def _update(code: TritonCode, address: ast.expr, value: ast.expr) -> tuple[str, ast.expr] | None:
    """The operator and the other operand, if the value combines something with what the address holds."""
    match value:
        case ast.BinOp(left, ast.Add(), right):
            operator = "add"
        case ast.Call(_, [left, right]) if called(value) in ("maximum", "minimum", "max", "min"):
            operator = called(value)[:3]
        case _:
            return None
    for old, term in ((code.value_of(left), right), (code.value_of(right), left)):
        if (
            isinstance(old, ast.Call)
            and called(old) == "load"
            and ast.dump(address) in map(ast.dump, old.args)
        ):
            return operator, term
    return None


def add_barrier(code: TritonCode, symptoms: Symptoms, hazard: hazards.Race) -> Iterator[Edit]:
    line = max(hazard.at.line, hazard.other.line)
    for access in code.accesses(line)[:1] if hazard.reach < 2 and hazard.at.line != hazard.other.line else ():
        barrier = f"{code.written(access.func).removesuffix(called(access))}debug_barrier()"
        why = "so that all threads of the program finish the first access before the second"
        yield Edit(f"Put {barrier} before @", why, code.start(access), [code.line_before(line, barrier)])


def reset_while_tuning(code: TritonCode, symptoms: Symptoms, hazard: Hazard) -> Iterator[Edit]:
    for tuner in code.kernel.decorator_list:
        if isinstance(tuner, ast.Call) and called(tuner) == "autotune":
            # Restoring is right whatever the array starts as, and resetting only if that is zero.
            listed = argument(tuner, 4, "restore_value")
            change = code.with_arguments(tuner, f'restore_value=["{hazard.array}"]')
            if isinstance(listed, ast.List):
                names = [*map(code.written, listed.elts), f'"{hazard.array}"']
                change = code.replaced(listed, f"[{', '.join(names)}]")
            why = f"so that the timed runs leave {hazard.array} as it was"
            yield Edit(f'Add "{hazard.array}" to restore_value on @', why, code.start(tuner), [change])


_PROPOSERS: dict[type, tuple[Callable[[TritonCode, Symptoms, Any], Iterator[Edit]], ...]] = {
    hazards.OutOfBounds: (add_mask,),
    hazards.Race: (make_atomic, add_barrier, add_mask),
    hazards.NotResetByAutotuner: (reset_while_tuning,),
    hazards.WrongInputs: (larger_block, add_mask, right_padding),
    hazards.RepeatedInput: (add_mask,),
}
