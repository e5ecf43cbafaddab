"""The allow-list of headers. No `#include` of the user's reaches the compiler: the prelude has ours."""

import re
from pathlib import Path

from ...core.errors import InputError
from .chunks import Token, line_of

_CUB = {
    "BlockReduce": "cub/block/block_reduce.cuh",
    "BlockScan": "cub/block/block_scan.cuh",
    "BlockLoad|LoadDirect": "cub/block/block_load.cuh",
    "BlockStore|StoreDirect": "cub/block/block_store.cuh",
    "WarpReduce": "cub/warp/warp_reduce.cuh",
    "WarpScan": "cub/warp/warp_scan.cuh",
    "ThreadReduce": "cub/thread/thread_reduce.cuh",
}
_GROUPS = r"\bcooperative_groups\b|\bcg::"
ALLOWED = {
    "cooperative_groups.h": _GROUPS,
    "cooperative_groups/reduce.h": rf"(?s)\A(?=.*({_GROUPS})).*(::reduce|\b(plus|greater|less)\s*<)",
    "cooperative_groups/scan.h": r"\b(in|ex)clusive_scan\b",
    **{header: rf"\b({words})" for words, header in _CUB.items()},
    "cuda_fp16.h": r"\b(__)?half2?\s*[*&>]|\b(__)?half2?\s+\w|__half|2half",
    "cuda_bf16.h": r"bfloat16",
    "math_constants.h": r"\bCUDART_",
    "cuda/atomic": r"\bcuda::(std::)?(atomic|memory_order|thread_scope)",
    "cuda/functional": r"\bcuda::(std::|maximum|minimum)|\bcub::(Sum|Max|Min)\b",
    "cuda/std/limits": r"\bcuda::std::numeric_limits\b",
    "cuda/std/type_traits": r"\bstd::(is_(?!nan|inf)|enable_if|conditional|remove_|decay|make_(un)?signed)",
    "cuda/std/functional": r"\bstd::(plus|multiplies)\b",
}
"""Each header, with what a kernel says when it needs it. The big ones cost seconds."""

LEGACY = r"\b__(?:shfl(?:_up|_down|_xor)?|ballot|any|all)\b"
_EXTRAS = {
    LEGACY: "\n".join(
        f"#define __{name}(...) __{name}_sync(__activemask(), __VA_ARGS__)"
        for name in ("shfl", "shfl_up", "shfl_down", "shfl_xor", "ballot", "any", "all")
    ),
    ALLOWED["cuda/std/type_traits"]
    + "|"
    + ALLOWED["cuda/std/functional"]: "namespace std { using namespace cuda::std; }",
    r"(?s)\A(?!.*\bnamespace\s+cg\b).*\bcg::": "namespace cg = cooperative_groups;",
    # CUB 3 dropped these functors, which most published kernels use.
    r"\bcub::(Sum|Max|Min)\b": "namespace cub { using Sum = cuda::std::plus<>; using Max = cuda::maximum<>; "
    "using Min = cuda::minimum<>; }",
}
_INCLUDE = re.compile(r'#\s*include\s*(?:<(?P<system>[\w./+\- ]*)>|"(?P<local>[\w./+\- ]*)")\s*;?\s*')
_HEADER = re.compile(r"([\w+\-]+/)*[\w+\-]+(\.(h|hh|hpp|hxx|cuh|cu|inl))?")
_READS_FILES = re.compile(
    r"(#|%:|\?\?=)\s*(/\*|(include|include_next|import|embed)\b)|__has_(include|embed)|\.incbin\b"
    r"|\.include\s*\\?\""
)
_SPLICE = re.compile(r"(\\|\?\?/)[ \t]*\n")


def project_header(directive: Token, code: str) -> str | None:
    """The name in an `#include "..."` of the user's own project. Refuses whatever is not a header's name."""
    found = _INCLUDE.fullmatch(directive.text)
    name = found and (found["system"] or found["local"])
    if found and name and _HEADER.fullmatch(re.sub(r"^(\.\.?/)+(?=.*\.\w+$)", "", name)):
        return found["local"] if found["local"] not in ALLOWED and "cuda" not in name else None
    if not directive.text.partition("include")[2].strip():  # a web page took <stdio.h> for a tag
        return None
    raise InputError(
        "This #include is not allowed: it must name a header plainly, as in <cstdio>. Files on this "
        "machine are never read, so paste what the kernel needs from it.",
        line_of(code, directive.start),
    )


def refuse_file_access(code: str) -> None:
    """Looks at text, strings too, and not at tokens: it must not depend on reading C++ as NVRTC does."""
    if found := _READS_FILES.search(_SPLICE.sub("", code)):
        plain = _READS_FILES.search(code)
        raise InputError(
            f"{' '.join(found[0].split())[:40]} is not allowed in a pasted kernel: it could read a file on "
            "this machine. Remove it.",
            plain and line_of(code, plain.start()),
        )


def prelude(code: str) -> str:
    cub = "cub" in code
    needed = [h for h, use in ALLOWED.items() if re.search(use, code) and (cub or not h.startswith("cub/"))]
    own = Path(__file__).with_name("prelude.cuh").read_text(encoding="utf-8")
    extras = [text for use, text in _EXTRAS.items() if re.search(use, code)]
    # Cooperative groups is ten times quicker without libcu++. Only async calls and wide tiles need that.
    light = (
        []
        if re.search(r"_async|block_tile_memory|_partition<(64|128|256|512)", code)
        else ["#define _CG_LIMIT_INCLUDED_DEPENDENCIES"]
    )
    return "\n".join([*light, *(f"#include <{header}>" for header in needed), own, *extras, ""])
