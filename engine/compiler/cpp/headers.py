"""The allow-list of libraries' headers. The user's `#include` of one is dropped: the prelude has ours."""

import re
from pathlib import Path

from ...core.errors import InputError
from .chunks import line_of

_CUB = {
    **{
        f"{level}{name.title().replace('_', '')}": f"cub/{level.lower()}/{level.lower()}_{name}.cuh"
        for level, names in (
            ("Block", "reduce scan histogram exchange discontinuity adjacent_difference shuffle radix_sort"),
            ("Warp", "reduce scan load store exchange"),
            ("Thread", "reduce load store"),
        )
        for name in names.split()
    },
    "BlockLoad|LoadDirect": "cub/block/block_load.cuh",
    "BlockStore|StoreDirect": "cub/block/block_store.cuh",
    "KeyValuePair|ArgMax|ArgMin": "cub/thread/thread_operators.cuh",
    "Shuffle(Up|Down|Index)|LaneId|WarpId": "cub/util_ptx.cuh",
}
_FUNCTORS = r"\bcub::(Sum|Max|Min)\b|using namespace cub;(?s:.*)[^.\w](Sum|Max|Min)\s*(\(\)|\{\})"
_THRUST = r"\bthrust::(plus|maximum|minimum)\b"
_TORCH = r"\b(torch|at|c10)\s*::|\bgpuAtomicAdd|\bC10_|\bCUDA_KERNEL_ASSERT|using namespace (at|torch)\b"
_GROUPS = r"\bcooperative_groups\b|\bcg::"
ALLOWED = {
    "cooperative_groups.h": _GROUPS,
    "cooperative_groups/reduce.h": rf"(?s)\A(?=.*({_GROUPS})).*"
    r"(\breduce(_\w+_async)?\s*\(|\b(plus|greater|less)\s*<)",
    "cooperative_groups/scan.h": r"\b(in|ex)clusive_scan\b",
    **{header: rf"\b({words})" for words, header in _CUB.items()},
    "cuda_fp16.h": r"\b(__)?half2?\s*[*&>]|\b(__)?half2?\s+\w|__half|2half|[(<=]\s*half2?\s*[(),;]"
    r"|::Half\b",
    "cuda_bf16.h": r"bfloat16|::BFloat16",
    "cuda_fp8.h": r"__nv_fp8",
    "math_constants.h": r"\bCUDART_",
    "cuda/atomic": r"\bcuda::(std::)?(atomic|memory_order|thread_scope)",
    "cuda/barrier": r"\bcuda::barrier\b",
    "cuda/functional": rf"\bcuda::(std::|maximum|minimum)|{_FUNCTORS}|{_THRUST}",
    "cuda/std/limits": r"\bcuda::std::numeric_limits\b",
    "cuda/std/utility": r"\bstd::(pair|make_pair|swap|move|forward)\b",
    "cuda/std/type_traits": r"\bstd::(is_(?!nan|inf)|enable_if|conditional|remove_|decay|make_(un)?signed"
    r"|\w+_constant|(true|false|common)_type)",
    "cuda/std/functional": r"\bstd::(plus|multiplies)\b",
}
"""Each header, with what a kernel says when it needs it. The big ones cost seconds."""

LEGACY = r"\b__(?:shfl(?:_up|_down|_xor)?|ballot|any|all)\b"
_EXTRAS = {
    LEGACY: "\n".join(
        f"#define __{name}(...) __{name}_sync(__activemask(), __VA_ARGS__)"
        for name in ("shfl", "shfl_up", "shfl_down", "shfl_xor", "ballot", "any", "all")
    ),
    "|".join(ALLOWED[f"cuda/std/{name}"] for name in ("type_traits", "functional", "utility")): (
        "namespace std { using namespace cuda::std; }"
    ),
    r"(?s)\A(?!.*\bnamespace\s+cg\b).*\bcg::": "namespace cg = cooperative_groups;",
    _THRUST: "namespace thrust { using cuda::std::plus; using cuda::maximum; using cuda::minimum; }",
    # CUB 3 dropped these functors, which most published kernels use.
    _FUNCTORS: "namespace cub { using Sum = cuda::std::plus<>; using Max = cuda::maximum<>; "
    "using Min = cuda::minimum<>; }",
}
_LIBRARY = re.compile(
    r"(cub|cuda|thrust|cooperative_groups|crt)/.*|cooperative_groups\.h|math_constants\.h|(device|vector|sm)_\w+\.h"
    r"|cuda(_(runtime\w*|fp16|bf16|fp8|profiler_api))?\.h"
)
_STANDARD = re.compile(
    r"[^.]*|(sys|bits|torch|ATen|c10)/.*|(cu(blas|rand|dnn|fft)|nccl|nvTools|std|omp|mpi)\w*\.h"
    r"|(assert|ctype|errno|fcntl|float|getopt|inttypes|limits|malloc|math|memory|string|time|unistd|windows)\.h"
)
_READS_FILES = re.compile(
    r"(#|%:|\?\?=)\s*(/\*|(include|include_next|import|embed)\b)|__has_(include|embed)|\.incbin\b"
    r"|\.include\s*\\?\""
)
_SPLICE = re.compile(r"(\\|\?\?/)[ \t]*\n")


def is_library(name: str) -> bool:
    """Whether it is CUDA's own, so that no file of the user's may stand in for it."""
    return bool(_LIBRARY.fullmatch(name))


def is_standard(name: str) -> bool:
    """Whether it is for host code and no part of the user's project: its absence is not worth a word."""
    return bool(_STANDARD.fullmatch(name))


def refuse_file_access(code: str, header: str = "") -> None:
    """Looks at text, strings too, and not at tokens: it must not depend on reading C++ as NVRTC does."""
    if found := _READS_FILES.search(_SPLICE.sub("", code)):
        plain = _READS_FILES.search(code)
        raise InputError(
            f"{' '.join(found[0].split())[:40]} is not allowed in {header or 'a pasted kernel'}: it could "
            "read a file on this machine. Remove it.",
            line_of(code, plain.start()) if plain and not header else None,
        )


def prelude(code: str) -> str:
    cub = "cub" in code
    needed = [h for h, use in ALLOWED.items() if re.search(use, code) and (cub or not h.startswith("cub/"))]
    own = Path(__file__).with_name("prelude.cuh").read_text(encoding="utf-8")
    if re.search(_TORCH, code):
        own += Path(__file__).with_name("torch.cuh").read_text(encoding="utf-8")
    extras = [text for use, text in _EXTRAS.items() if re.search(use, code)]
    # Cooperative groups is ten times quicker without libcu++. Only async calls and wide tiles need that.
    light = (
        []
        if re.search(r"_async|block_tile_memory|_partition\s*<\s*(64|128|256|512)", code)
        else ["#define _CG_LIMIT_INCLUDED_DEPENDENCIES"]
    )
    return "\n".join([*light, *(f"#include <{header}>" for header in needed), own, *extras, ""])
