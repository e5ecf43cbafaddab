"""The allow-list for pasted Python: its syntax, the library names it may use, and their attributes."""

import ast
import math
import re


def words(names: str, under: str = "") -> set[str]:
    return {f"{under}.{name}".removeprefix(".") for name in names.split()}


DTYPES = {
    **{name: name for name in words("int8 int16 int32 int64 uint8 uint16 uint32 uint64")},
    "float16": "float16", "half": "float16", "bfloat16": "bfloat16", "f2": "float16",
    "float32": "float32", "float64": "float64", "f4": "float32", "f8": "float64",
    "i1": "int8", "i2": "int16", "i4": "int32", "i8": "int64",
    "u1": "uint8", "u2": "uint16", "u4": "uint32", "u8": "uint64",
    "intp": "int64", "uintp": "uint64", "intc": "int32", "uintc": "uint32", "int_": "int64",
    "double": "float64", "single": "float32", "boolean": "bool", "bool_": "bool", "b1": "bool",
}  # fmt: skip
"""Each name for an element type in Numba or NumPy, with NumPy's own."""

_CUDA = """
    grid gridsize laneid warpsize syncthreads syncthreads_count syncthreads_and syncthreads_or syncwarp
    threadfence threadfence_block threadfence_system shfl_sync shfl_up_sync shfl_down_sync shfl_xor_sync
    all_sync any_sync eq_sync ballot_sync match_any_sync match_all_sync activemask lanemask_lt popc brev
    clz ffs fma cbrt selp nanosleep shared.array local.array const.array_like cg.this_grid ldca ldcg ldcs
    float32x2 float32x4 float64x2 int32x2 int32x4
"""
_HALF = "hadd hsub hmul hdiv hfma hneg habs hmax hmin heq hne hge hgt hle hlt hexp hlog hsqrt hrsqrt hrcp"
NAMES = set().union(
    words(_CUDA, "numba.cuda"),
    *(words("x y z", f"numba.cuda.{name}") for name in ("threadIdx", "blockIdx", "blockDim", "gridDim")),
    words(
        "add sub max min nanmax nanmin inc dec exch and_ or_ xor cas compare_and_swap", "numba.cuda.atomic"
    ),
    *(
        words(f"{name} {name}f", "numba.cuda.libdevice")
        for name in words("fmax fmin fabs fma sqrt rsqrt exp exp2 log log2 pow tanh")
    ),
    words("fast_expf fast_logf fast_fdividef float_as_int int_as_float", "numba.cuda.libdevice"),
    *(words(_HALF, f"numba.cuda.{module}") for module in ("fp16", "bf16")),
    words(" ".join([*DTYPES, "literal_unroll"]), "numba"),
    words(
        " ".join(
            [
                *DTYPES,
                "inf nan pi e finfo iinfo maximum minimum fmax fmin abs sqrt exp log sin cos tanh isnan",
            ]
        ),
        "numpy",
    ),
    {f"math.{name}" for name in dir(math) if not name.startswith("_")},
    words("add sub mul and_ or_ xor lt gt", "operator"),
    words("range len min max sum abs int float bool round pow divmod print enumerate zip", "builtins"),
    words("ValueError IndexError RuntimeError AssertionError", "builtins"),
    words(
        "load_16_bytes store_16_bytes prefetch publish peek arrive_last",
        "reduction_lab.engine.compiler.numba_intrinsics",
    ),
)
"""What a kernel may refer to, by full name."""

PREFIXES = {name.rsplit(".", cut)[0] for name in NAMES for cut in (1, 2)}
"""The modules and groups on the way to those names, such as `numba.cuda.threadIdx`."""

ATTRIBUTES = words(
    "x y z w size shape ndim dtype itemsize strides nbytes T view reshape ravel type min max eps sum sync"
)
"""What a kernel may ask of its own values."""

SYNTAX = (
    ast.FunctionDef, ast.Lambda, ast.arguments, ast.arg, ast.Return, ast.Assign, ast.AugAssign, ast.AnnAssign,
    ast.For, ast.While, ast.If, ast.Expr, ast.Pass, ast.Break, ast.Continue, ast.Assert, ast.Raise,
    ast.Global,
    ast.BoolOp, ast.BinOp, ast.UnaryOp, ast.IfExp, ast.Compare, ast.Call, ast.keyword, ast.Constant,
    ast.Attribute, ast.Subscript, ast.Slice, ast.Tuple, ast.Name, ast.NamedExpr, ast.expr_context,
    ast.boolop, ast.operator, ast.unaryop, ast.cmpop,
)  # fmt: skip

JIT_OPTIONS = words(
    "device inline forceinline fastmath debug opt lineinfo cache max_registers launch_bounds lto "
    "nopython nogil error_model boundscheck shared_memory_carveout"
)
"""Only `device`, `inline` and `fastmath` are passed on."""

USUAL_IMPORTS = {
    "cuda": "numba.cuda", "numba": "numba", "nb": "numba", "np": "numpy", "numpy": "numpy", "math": "math",
    "triton": "triton", "tl": "triton.language", "torch": "torch",
    "types": "numba", "void": "numba.void", "jit": "numba.jit", "njit": "numba.njit",
    **{name: f"numba.{name}" for name in DTYPES if name != "half"},
}  # fmt: skip
"""What these names mean in a snippet that was pasted without its imports."""


def canonical(dotted: str) -> str:
    """One spelling for a name that Numba exports in several places."""
    dotted = re.sub(r"^numba_cuda_mlir(\.numba_cuda(?=\.types))?\b", "numba", dotted)
    if dotted == "numba.cuda.bf16.bfloat16" or dotted.removeprefix("numba.cuda.") in DTYPES:
        return f"numba.{dotted.rpartition('.')[2]}"
    for alias in ("numba.cuda.types", "numba.core.types", "numba.types"):
        if dotted == alias or dotted.startswith(alias + "."):
            return "numba" + dotted.removeprefix(alias)
    return dotted
