"""NVIDIA's linker: it joins pieces of LTO IR into one PTX module, and tells a kernel's registers."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any


def link_to_ptx(parts: Iterable[Any], cc: tuple[int, int]) -> str:
    from cuda.bindings import nvjitlink

    flags = ["-arch=sm_{}{}".format(*cc), "-lto", "-ptx", "-lineinfo"]
    linker = nvjitlink.create(len(flags), flags)
    try:
        for code in (bytes(getattr(part, "code", part)) for part in parts):
            nvjitlink.add_data(linker, nvjitlink.InputType.LTOIR, code, len(code), "kernel")
        nvjitlink.complete(linker)
        ptx = bytearray(nvjitlink.get_linked_ptx_size(linker))
        nvjitlink.get_linked_ptx(linker, ptx)
    finally:
        nvjitlink.destroy(linker)
    return ptx.rstrip(b"\0").decode()


def registers_of(ptx: str, most: int | None = None) -> int | None:
    """The registers per thread of the one kernel in this PTX. None if it cannot be assembled by itself."""
    from cuda.bindings import nvjitlink

    target = re.findall(r"^\.target (\w+)", ptx, re.M)[0]
    flags = [f"-arch={target}", "-Xptxas=-v", "-no-cache", *([f"-maxrregcount={most}"] if most else [])]
    linker = nvjitlink.create(len(flags), flags)
    try:
        with suppress(nvjitlink.nvJitLinkError):  # a missing library fails only the last step
            nvjitlink.add_data(linker, nvjitlink.InputType.PTX, ptx.encode(), len(ptx.encode()), "kernel")
            nvjitlink.complete(linker)
        log = bytearray(nvjitlink.get_info_log_size(linker))
        nvjitlink.get_info_log(linker, log)
    finally:
        nvjitlink.destroy(linker)
    return max(map(int, re.findall(rb"[Uu]sed (\d+) registers", log)), default=None)
