"""The allow-list for pasted Triton, whose compiler evaluates names, attributes and calls."""

import ast

from ..python import allowed

LANGUAGE = "triton.language"
LIBDEVICE = f"{LANGUAGE}.extra.cuda.libdevice"
_OF_INDUCTOR = "torch._inductor.runtime.triton_helpers"

SIGNATURE_TYPES = {
    "bool": "u1", "float16": "fp16", "bfloat16": "bf16", "float32": "fp32", "float64": "fp64",
    **{f"int{bits}": f"i{bits}" for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": f"u{bits}" for bits in (8, 16, 32, 64)},
}  # fmt: skip
"""How a signature spells each type. Triton evaluates parts of a signature, so no other text may get there."""

TYPES = {f"{LANGUAGE}.{name}" for name in (*SIGNATURE_TYPES.keys() - {"bool"}, "int1")}

_MATH = "abs ceil cos div_rn erf exp exp2 fdiv floor fma log log2 rsqrt sin sqrt sqrt_rn umulhi"
_METHODS = f"""{_MATH} advance argmax argmin associative_scan atomic_add atomic_and atomic_cas atomic_max
    atomic_min atomic_or atomic_xchg atomic_xor broadcast_to cast cdiv cumprod cumsum expand_dims flip gather
    histogram max min permute ravel reduce reduce_or reshape sigmoid softmax sort split squeeze store sum
    trans unsqueeze view xor_sum"""
_FUNCTIONS = f"""{_METHODS} add arange assume broadcast cat clamp constexpr debug_barrier device_assert
    device_print dot full interleave join load make_block_ptr max_constancy max_contiguous maximum minimum mul
    multiple_of num_programs pointer_type program_id rand randint randn range static_assert static_range sub
    swizzle2d topk where zeros zeros_like PropagateNan.ALL PropagateNan.NONE"""
_OF_LIBDEVICE = f"""{_MATH} acos asin atan atan2 cbrt copysign cosh erfc exp10 expm1 fast_dividef fast_expf
    fast_logf finitef fmod isinf isnan llrint log10 log1p nearbyint pow rint round signbit sinh tan
    tanh trunc"""

NAMES = set().union(
    TYPES,
    allowed.words(_FUNCTIONS, LANGUAGE),
    allowed.words(_OF_LIBDEVICE, LIBDEVICE),
    allowed.words("cdiv next_power_of_2", "triton"),
    allowed.words("range len min max int float print", "builtins"),
)
"""What a kernel may refer to, by full name. None of them is a module."""

ATTRIBUTES = allowed.words(
    f"""{_METHODS} to T dtype type shape numel value element_ty scalar primitive_bitwidth is_floating is_int
    is_fp16 is_bf16 is_fp32 is_fp64 is_int64 logical_and logical_or"""
)
"""What a kernel may ask of its own values."""

SYNTAX = (
    *(node for node in allowed.SYNTAX if node not in (ast.Lambda, ast.Global, ast.Raise)),
    ast.List,
    ast.JoinedStr,
    ast.FormattedValue,
)


def canonical(dotted: str) -> str:
    """One spelling for a name that Triton exports in several places."""
    module, _, name = dotted.rpartition(".")
    if module in (f"{LANGUAGE}.extra.libdevice", f"{_OF_INDUCTOR}.libdevice"):
        return f"{LIBDEVICE}.{name}"
    if module in (f"{LANGUAGE}.math", f"{LANGUAGE}.core", f"{LANGUAGE}.standard", f"{_OF_INDUCTOR}.math"):
        return f"{LANGUAGE}.{name}"
    return dotted
