"""What a kernel needs and Numba lacks. Kernels import it, so it is loaded in the worker alone."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.cuda.extending import intrinsic

_WORD, _LONG = ir.IntType(32), ir.IntType(64)


def _element(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    """A pointer to `array[index]`."""
    return builder.gep(context.make_array(array_type)(context, builder, array).data, [index])


def _in_global(builder: Any, pointer: Any) -> Any:
    """The address that an instruction on global memory takes."""
    return builder.ptrtoint(builder.addrspacecast(pointer, pointer.type.pointee.as_pointer(1)), _LONG)


@intrinsic
def load_16_bytes(typing_context: Any, array: Any, index: Any) -> Any:
    """`array[index]` and the elements after it, as a tuple, in one load. It must be 16-byte aligned."""
    count = 128 // array.dtype.bitwidth
    result = types.UniTuple(array.dtype, count)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = _element(context, builder, array, *args)
        vector = ir.VectorType(context.get_data_type(array.dtype), count)
        loaded = builder.load(builder.bitcast(first, vector.as_pointer()), align=16)
        elements = [builder.extract_element(loaded, _WORD(k)) for k in range(count)]
        return context.make_tuple(builder, result, elements)

    return result(array, types.intp), generate


@intrinsic
def store_16_bytes(typing_context: Any, array: Any, index: Any, elements: Any) -> Any:
    """Write a tuple to `array[index]` and the elements after it, in one store. It must be 16-byte aligned."""
    count = 128 // array.dtype.bitwidth

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        first = _element(context, builder, array, *args[:2])
        vector = ir.VectorType(context.get_data_type(array.dtype), count)(ir.Undefined)
        for k in range(count):
            vector = builder.insert_element(vector, builder.extract_value(args[2], k), _WORD(k))
        builder.store(vector, builder.bitcast(first, vector.type.as_pointer()), align=16)

    return types.void(array, types.intp, types.UniTuple(array.dtype, count)), generate


@intrinsic
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Start bringing `array[index]` and its neighbours into the L2 cache, and do not wait for them."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _in_global(builder, _element(context, builder, array, *args))
        kind = ir.FunctionType(ir.VoidType(), [_LONG])
        builder.asm(kind, "prefetch.global.L2 [$0];", "l", [address], side_effect=True)

    return types.void(array, types.intp), generate


@intrinsic
def publish(typing_context: Any, notes: Any, index: Any, status: Any, value: Any) -> Any:
    """Write an int32 status and a float32 value to the uint64 `notes[index]`, for others to `peek` at.

    Both travel in one atomic word, so whoever sees the status has its value too, and no fence is needed.
    It says nothing about the thread's other writes.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _in_global(builder, _element(context, builder, notes, *args[:2]))
        pair = ir.FunctionType(_LONG, [_WORD, ir.FloatType()])
        note = builder.asm(pair, "mov.b64 $0, {$2, $1};", "=l,r,f", args[2:], side_effect=False)
        kind, instruction = (
            ir.FunctionType(ir.VoidType(), [_LONG, _LONG]),
            "st.relaxed.gpu.global.b64 [$0], $1;",
        )
        builder.asm(kind, instruction, "l,l,~{memory}", [address, note], side_effect=True)

    signature = types.void(notes, types.intp, types.int32, types.float32)
    return (signature, generate) if notes.dtype.bitwidth == 64 else None


@intrinsic
def peek(typing_context: Any, notes: Any, index: Any) -> Any:
    """The status and the value in `notes[index]` now. Unlike a plain read, it is made afresh every time."""
    result = types.Tuple((types.int32, types.float32))

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _in_global(builder, _element(context, builder, notes, *args))
        kind, instruction = ir.FunctionType(_LONG, [_LONG]), "ld.relaxed.gpu.global.b64 $0, [$1];"
        note = builder.asm(kind, instruction, "=l,l,~{memory}", [address], side_effect=True)
        pair = ir.FunctionType(ir.LiteralStructType([_WORD, ir.FloatType()]), [_LONG])
        return builder.asm(pair, "mov.b64 {$1, $0}, $2;", "=r,=f,l", [note], side_effect=False)

    return (result(notes, types.intp), generate) if notes.dtype.bitwidth == 64 else None


@intrinsic
def arrive_last(typing_context: Any, counter: Any, blocks: Any) -> Any:
    """Count this block in the uint32 `counter[0]`, and say whether it was the last of `blocks`.

    The count wraps to zero at the last block, ready for the next launch. It is a release and an acquire:
    what a thread wrote before arriving, the last one to arrive can read. `cuda.threadfence()` on both
    sides of `cuda.atomic.inc` does the same, but is a stronger and slower fence.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _in_global(builder, _element(context, builder, counter, args[0], _LONG(0)))
        final = builder.sub(args[1], _WORD(1))
        instruction = "atom.acq_rel.gpu.global.inc.u32 $0, [$1], $2;"
        kind = ir.FunctionType(_WORD, [_LONG, _WORD])
        before = builder.asm(kind, instruction, "=r,l,r,~{memory}", [address, final], side_effect=True)
        return builder.icmp_unsigned("==", before, final)

    return types.boolean(counter, types.uint32), generate
