"""Numba leaves arithmetic on float16 and bfloat16 to C++ functions that are linked in at the launch.
Here they are linked and inlined beforehand, so that the PTX is the whole kernel. Call it in the worker."""

import re
from contextlib import AbstractContextManager
from typing import Any
from unittest.mock import patch

from ..linking import link_to_ptx

_NEEDS_LINKING = re.compile(r"^\.extern \.func[^;]*(__half|__nv_bfloat16)", re.M)


def needs_linking(ptx: str) -> bool:
    return bool(_NEEDS_LINKING.search(ptx))


def linked_ptx(function: Any, signature: Any, **options: Any) -> str:
    """`options` are those of `cuda.compile_ptx`, with `cc`."""
    from numba import cuda

    with _like_nvrtc(), _without_a_driver():
        parts, _ = cuda.compile_all(function, signature, device=False, output="ltoir", **options)
    return link_to_ptx(parts, options["cc"])


def linked_library(library: Any, cc: tuple[int, int]) -> str:
    """For the code library of a kernel that Numba has compiled already."""
    from numba.cuda.cudadrv.driver import _Linker

    with _like_nvrtc(), _without_a_driver():
        gathered = _Linker(cc=cc, lto=True)
        library._link_all(gathered, cc)
    # What is left out, such as the grid barrier's library, stays a call to be named by whoever runs it.
    return link_to_ptx([part for part in gathered._object_codes if part.code_type == "ltoir"], cc)


def _without_a_driver() -> AbstractContextManager[Any]:
    """cuda-core 0.3 asks the driver for its version before it returns compiled code."""
    from cuda.bindings import driver

    answer = driver.CUresult.CUDA_SUCCESS, driver.CUDA_VERSION
    return patch.object(driver, "cuDriverGetVersion", lambda: answer)


def _like_nvrtc() -> AbstractContextManager[Any]:
    """The linker refuses modules that differ in how this flag is merged, and Numba's differs from NVRTC's."""
    from numba.cuda.cudadrv import nvvm

    compile_ir = nvvm.compile_ir

    def with_flag(modules: list[str], **flags: Any) -> Any:
        return compile_ir([re.sub(r'i32 2(?=, !"Debug Info Version")', "i32 1", m) for m in modules], **flags)

    return patch.object(nvvm, "compile_ir", with_flag)
