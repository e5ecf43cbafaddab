"""What each arithmetic instruction computes, as the PTX ISA defines it: pure functions of NumPy arrays."""

from dataclasses import dataclass

import numpy as np

from ....core.number_types import is_float, number_type, sized
from . import rounding
from .float_arithmetic import Function, direction_of, float_operation, flushed, limited
from .operands import DTYPES, Decoder, bits_of

U32, BOOL = DTYPES["u32"], DTYPES["pred"]


@dataclass(frozen=True)
class Operation:
    function: Function
    inputs: tuple[np.dtype, ...]


def signed(values: np.ndarray) -> np.ndarray:
    """PTX adds signed and unsigned numbers alike."""
    return values.view(f"i{values.itemsize}")


def lost_range(before: np.ndarray, size: int) -> np.ndarray:
    """Which integers do not survive being cut to `size` bytes. One or two bytes may well be unsigned."""
    lost = signed(before).astype(f"i{size}") != signed(before)
    return lost & (signed(before).astype(f"u{size}") != signed(before)) if size < 4 else lost


def _select(a: np.ndarray, b: np.ndarray, first: np.ndarray) -> np.ndarray:
    return np.where(first, a, b)


def _twice_as_wide(dtype: np.dtype) -> np.dtype:
    return sized(number_type(dtype).kind, 2 * dtype.itemsize).dtype


def _high_product(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    if a.itemsize < 8:
        return (a.astype(_twice_as_wide(a.dtype)) * b >> 8 * a.itemsize).astype(a.dtype)
    x, y = bits_of(a), bits_of(b)
    x0, x1, y0, y1 = x & 0xFFFFFFFF, x >> 32, y & 0xFFFFFFFF, y >> 32
    middle = x1 * y0 + (x0 * y0 >> 32)
    high = x1 * y1 + (middle >> 32) + (x0 * y1 + (middle & 0xFFFFFFFF) >> 32)
    return np.asarray(high - y * (a < 0) - x * (b < 0)).view(a.dtype)


def _quotient(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Rounded toward zero. Division by zero is unspecified; NVIDIA's GPUs give all ones."""
    exact = a - np.fmod(a, b) if number_type(a.dtype).kind == "signed" else a
    return np.where(b == 0, ~a.dtype.type(0), exact // b)


def _shift_left(a: np.ndarray, n: np.ndarray) -> np.ndarray:
    return np.left_shift(a, np.minimum(n, 8 * a.itemsize).astype(a.dtype))


def _shift_right(a: np.ndarray, n: np.ndarray) -> np.ndarray:
    return np.right_shift(a, np.minimum(n, 8 * a.itemsize).astype(a.dtype))


def _low_ones(dtype: np.dtype, count: np.ndarray) -> np.ndarray:
    return ~_shift_left(~np.zeros((), dtype), count)


def _extract_bits(a: np.ndarray, start: np.ndarray, length: np.ndarray) -> np.ndarray:
    start, length = start & 0xFF, length & 0xFF
    field = _shift_right(a, start) & _low_ones(a.dtype, length)
    if number_type(a.dtype).kind == "unsigned":
        return field
    negative = (length > 0) & (_shift_right(a, start + np.maximum(length, 1) - 1) & 1 == 1)
    return np.where(negative, field | ~_low_ones(a.dtype, length), field)


def _insert_bits(a: np.ndarray, into: np.ndarray, start: np.ndarray, length: np.ndarray) -> np.ndarray:
    mask = _shift_left(_low_ones(a.dtype, length & 0xFF), start & 0xFF)
    return into & ~mask | _shift_left(a, start & 0xFF) & mask


def _bit_length(a: np.ndarray) -> np.ndarray:
    smeared = bits_of(np.asarray(a))
    for shift in (1, 2, 4, 8, 16, 32)[: 2 + a.itemsize.bit_length()]:
        smeared = smeared | smeared >> shift
    return np.bitwise_count(smeared).astype(U32)


def _reverse_bits(a: np.ndarray) -> np.ndarray:
    width = 8 * a.itemsize
    return np.bitwise_or.reduce([(a >> bit & 1) << width - 1 - bit for bit in range(width)])


def _nth_set_bit(mask: np.ndarray, base: np.ndarray, offset: np.ndarray) -> np.ndarray:
    offset = np.asarray(offset).view(np.int32).astype(np.int64)
    found, left = np.array(-1), np.maximum(np.abs(offset), 1)
    for distance in range(32):
        place = base + np.sign(offset) * distance
        is_set = (place >= 0) & (place < 32) & (mask >> (place & 31) & 1 == 1)
        left = left - is_set
        found = np.where(is_set & (left == 0), place, found)
    return np.asarray(found).astype(U32)


def _joined(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    return high.astype(np.uint64) << 32 | low


def _permute_bytes(a: np.ndarray, b: np.ndarray, selector: np.ndarray) -> np.ndarray:
    result = np.zeros((), np.uint64)
    for place in range(4):
        choice = (selector >> 4 * place & 15).astype(np.uint64)
        byte = _joined(a, b) >> 8 * (choice & 7) & 0xFF
        result = result | np.where(choice & 8, (byte >> 7) * 0xFF, byte) << 8 * place
    return result.astype(U32)


def _look_up(a: np.ndarray, b: np.ndarray, c: np.ndarray, table: np.ndarray) -> np.ndarray:
    result = a & b & c & 0
    for row in range(8):
        if table.item(0) >> row & 1:
            result = result | (a if row & 4 else ~a) & (b if row & 2 else ~b) & (c if row & 1 else ~c)
    return result


def _dot_of_bytes(decoder: Decoder) -> Function:
    first, second = (np.int8 if name == "s32" else np.uint8 for name in decoder.instruction.types)

    def dot(a: np.ndarray, b: np.ndarray, c: np.ndarray) -> np.ndarray:
        pairs = (((a >> shift).astype(first), (b >> shift).astype(second)) for shift in (0, 8, 16, 24))
        return sum((x.astype(U32) * y.astype(U32) for x, y in pairs), c)

    return dot


_INTEGER: dict[str, Function] = {
    "add": np.add, "sub": np.subtract, "neg": np.negative, "abs": np.abs, "max": np.maximum,
    "min": np.minimum, "div": _quotient, "rem": np.fmod, "and": np.bitwise_and, "or": np.bitwise_or,
    "xor": np.bitwise_xor, "not": np.invert, "brev": _reverse_bits, "lop3": _look_up,
    "fns": _nth_set_bit,
    "cnot": lambda a: (a == 0).astype(a.dtype),
    "popc": lambda a: np.bitwise_count(a).astype(U32),
    "clz": lambda a: 8 * a.itemsize - _bit_length(a),
    "sad": lambda a, b, c: c + np.maximum(a, b) - np.minimum(a, b),
}  # fmt: skip

_ORDERED: dict[str, Function] = {
    "eq": np.equal, "lt": np.less, "le": np.less_equal, "gt": np.greater, "ge": np.greater_equal,
    "ne": lambda a, b: (a < b) | (a > b) if is_float(a.dtype) else a != b,
}  # fmt: skip


def _or_nan(compare: Function) -> Function:
    return lambda a, b: compare(a, b) | np.isnan(a) | np.isnan(b)


COMPARISONS: dict[str, Function] = {
    **_ORDERED,
    **{f"{name}u": _or_nan(compare) for name, compare in _ORDERED.items()},
    "lo": np.less, "ls": np.less_equal, "hi": np.greater, "hs": np.greater_equal,
    "nan": lambda a, b: np.isnan(a) | np.isnan(b),
    "num": lambda a, b: ~(np.isnan(a) | np.isnan(b)),
}  # fmt: skip


def comparison(decoder: Decoder) -> Function:
    """The test that a `set` or a `setp` makes."""
    compare = COMPARISONS[decoder.choice(tuple(COMPARISONS))]
    return (lambda a, b: compare(flushed(a), flushed(b))) if decoder.has("ftz") else compare


_TESTS: dict[str, Function] = {
    "finite": np.isfinite, "infinite": np.isinf, "notanumber": np.isnan, "number": lambda a: ~np.isnan(a),
}  # fmt: skip
_TO_WHOLE: dict[str, Function] = {"rni": np.rint, "rzi": np.trunc, "rmi": np.floor, "rpi": np.ceil}


def _conversion(decoder: Decoder) -> Operation:
    target, source = decoder.dtype(0), decoder.dtype(1)
    whole = next((f for name, f in _TO_WHOLE.items() if decoder.has(name)), np.asarray)
    if len(decoder.instruction.operands) != 2:
        decoder.refuse()

    def single(a: np.ndarray) -> np.ndarray:
        """`.ftz` flushes a float32 on its way in or out, and no other type."""
        return flushed(a) if decoder.has("ftz") and a.itemsize == 4 else a

    def to_float(a: np.ndarray) -> np.ndarray:
        result = rounding.rounded(np.asarray(whole(single(a))), target, direction_of(decoder))
        return limited(decoder, single(result))

    def clamped(a: np.ndarray) -> np.ndarray:
        limits = np.iinfo(target)
        if not is_float(source):
            own = np.iinfo(source)
            return np.clip(a, max(limits.min, own.min), min(limits.max, own.max)).astype(target)
        a = whole(single(a).astype(np.float64))
        high, low = a >= float(limits.max), a <= float(limits.min)
        inside = np.where(high | low | np.isnan(a), 0, a).astype(target)
        if 8 in (source.itemsize, target.itemsize):  # here NaN gives the top bit, and otherwise zero
            inside = np.where(np.isnan(a), np.array(1 << limits.bits - 1, "u8").astype(target), inside)
        return np.where(high, target.type(limits.max), np.where(low, target.type(limits.min), inside))

    if is_float(target):
        return Operation(to_float, (source,))
    return Operation(
        clamped if is_float(source) or decoder.has("sat") else lambda a: a.astype(target), (source,)
    )


def _product(decoder: Decoder, dtype: np.dtype) -> Operation:
    result = _twice_as_wide(dtype) if decoder.has("wide") else dtype
    multiply: Function = _high_product if decoder.has("hi") else lambda a, b: np.multiply(a, b, dtype=result)

    def of_24_bits(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        product = (a << 8 >> 8).astype(np.int64) * (b << 8 >> 8)
        return np.asarray(product >> 16 * decoder.has("hi")).astype(dtype)

    if decoder.instruction.opcode.endswith("24"):
        multiply = of_24_bits
    if decoder.instruction.opcode.startswith("mul"):
        return Operation(multiply, (dtype, dtype))
    return Operation(lambda a, b, c: multiply(a, b) + c, (dtype, dtype, result))


def _funnel_shift(decoder: Decoder) -> Function:
    def shift(low: np.ndarray, high: np.ndarray, n: np.ndarray) -> np.ndarray:
        n = (np.minimum(n, 32) if decoder.has("clamp") else n & 31).astype(np.uint64)
        return (_joined(low, high) << n >> 32 if decoder.has("l") else _joined(low, high) >> n).astype(U32)

    return shift


def _bit_mask(decoder: Decoder) -> Function:
    most = U32.type(0xFFFFFFFF if decoder.has("clamp") else 31)
    return lambda start, length: _shift_left(_low_ones(U32, length & most), start & most)


def _find_bit(decoder: Decoder) -> Function:
    def find(a: np.ndarray) -> np.ndarray:
        length = _bit_length(np.where(a < 0, ~a, a))
        shift = np.where(length == 0, ~U32.type(0), 8 * a.itemsize - length)
        return shift if decoder.has("shiftamt") else length - U32.type(1)

    return find


def operation(decoder: Decoder) -> Operation:
    """What an instruction that touches only registers computes."""
    opcode, count = decoder.instruction.opcode, len(decoder.instruction.operands) - 1
    if opcode == "cvt":
        return _conversion(decoder)
    dtype = decoder.dtype()
    if opcode in ("mov", "cvta"):
        return Operation(np.asarray, (dtype,))
    if opcode == "selp":
        return Operation(_select, (dtype, dtype, BOOL))
    if opcode == "testp":
        return Operation(_TESTS[decoder.choice(tuple(_TESTS))], (dtype,))
    if opcode == "set" and count == 2:
        compare, target = comparison(decoder), decoder.dtype(0)
        true = np.array(1 if is_float(target) else -1).astype(target)
        return Operation(lambda a, b: np.where(compare(a, b), true, target.type(0)), (dtype, dtype))
    if is_float(dtype):
        if opcode in ("max", "min") and count != 2:
            decoder.refuse()
        return Operation(float_operation(decoder, dtype), (dtype,) * count)
    if decoder.has("sat", "cc", "relu"):
        decoder.refuse()
    if opcode in ("mul", "mad", "mul24", "mad24"):
        return _product(decoder, dtype)
    special = {
        "bmsk": Operation(_bit_mask(decoder), (U32, U32)),
        "shl": Operation(_shift_left, (dtype, U32)),
        "shr": Operation(_shift_right, (dtype, U32)),
        "bfe": Operation(_extract_bits, (dtype, U32, U32)),
        "bfi": Operation(_insert_bits, (dtype, dtype, U32, U32)),
        "shf": Operation(_funnel_shift(decoder), (U32,) * 3),
        "bfind": Operation(_find_bit(decoder), (dtype,)),
    }
    if opcode == "dp4a":
        return Operation(_dot_of_bytes(decoder), (U32,) * 3)
    if opcode == "prmt" and len(decoder.instruction.modifiers) == 1:
        return Operation(_permute_bytes, (U32,) * 3)
    if opcode in special:
        return special[opcode]
    return Operation(_INTEGER[opcode], (dtype,) * count) if opcode in _INTEGER else decoder.refuse()
