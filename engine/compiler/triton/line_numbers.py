"""Puts the code of `tl.sum` and its kin on the line that calls them.

Triton 3.6 writes only the library's own line into the PTX. The LLVM text before it still has the caller.
"""

import re

_NODE = re.compile(r"^!(\d+) = (?:distinct )?!(DI\w+)\((.*)\)$", re.M)


def on_own_lines(llvm: str, file_name: str) -> str:
    nodes = {number: fields for number, _, fields in _NODE.findall(llvm)}

    def linked(fields: str, name: str) -> str:
        found = re.search(rf"\b{name}: !(\d+)", fields)
        return nodes.get(found[1], "") if found else ""

    def moved(node: re.Match[str]) -> str:
        place = node[3] if node[2] == "DILocation" else ""
        while place and f'filename: "{file_name}"' not in linked(linked(place, "scope"), "file"):
            place = linked(place, "inlinedAt")
        return node[0].replace(node[3], place) if place else node[0]

    return _NODE.sub(moved, llvm)
