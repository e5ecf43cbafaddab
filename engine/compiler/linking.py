"""Links pieces of LTO IR into one PTX module, with calls between them inlined."""

from collections.abc import Iterable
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
