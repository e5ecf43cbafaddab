"""Which of several files, handed over together, is the source. The others are its headers."""

import re
from collections.abc import Mapping, Sequence

_HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".hxx", ".cuh", ".inl", ".inc")
_INCLUDED = re.compile(r'#[ \t]*include[ \t]*["<](?:[^">\n]{0,200}[/\\])?([^">\n/\\]{1,200})[">]')
_KERNEL = re.compile(r"__global__[^;{]{0,2000}\{|@[\w.]{0,40}jit\b")


def has_kernel(text: str) -> bool:
    return bool(_KERNEL.search(text))


def source_among(files: Mapping[str, str], in_hand: Sequence[str] = ()) -> str | None:
    """None if they are all headers for the texts `in_hand`."""
    with_kernel = {name for name, text in files.items() if has_kernel(text)}
    wanted = _included(in_hand) if any(map(has_kernel, in_hand)) else set()
    sources = [
        name
        for name in files
        if name not in wanted and (name in with_kernel or not name.endswith(_HEADER_SUFFIXES))
    ]
    included = _included(list(files.values()))
    return min(
        sources,
        key=lambda name: (name not in with_kernel, name in included, name.endswith(_HEADER_SUFFIXES)),
        default=None,
    )


def _included(texts: Sequence[str]) -> set[str]:
    return {name for text in texts for name in _INCLUDED.findall(text)}
