"""Finds the shared arrays whose elements are plain structs or vectors, such as `float2`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile

from ...core.ptx.source_facts import StructArray
from .chunks import Chunk, Token, split
from .type_names import element_type


def struct_arrays(tokens: list[Token]) -> tuple[StructArray, ...]:
    """A name that is declared with two types, or whose struct is defined twice, is left out."""
    types = defaultdict(set)
    for at, token in enumerate(tokens):
        if token.text == "__shared__":
            words = [each.text for each in takewhile(lambda t: t.text not in ";{}=", tokens[at : at + 40])]
            if "[" in words[2:]:
                kind, name = words[words.index("[") - 2 : words.index("[")]
                types[name].add(kind)
    found = (_array(name, min(kinds), tokens) for name, kinds in types.items() if len(kinds) == 1)
    return tuple(filter(None, found))


def _array(name: str, kind: str, tokens: list[Token]) -> StructArray | None:
    if known := element_type(kind):
        number, width = known
        return (
            StructArray(name, number.size, tuple("xyzw"[:width])) if width > 1 and number.size >= 4 else None
        )
    definitions = list(_definitions(kind, tokens))
    if len(definitions) != 1:
        return None
    alignment, members = definitions[0]
    sizes: set[int] = set()
    fields: list[str] = []
    for member in members:
        text = re.sub(r"^(public|private) : ", "", " ".join(token.text for token in member.tokens))
        if text == ";" or (member.call and member.has_body):
            continue
        plain = re.fullmatch(r"([\w ]+) (\w+(?: , \w+)*) ;", text)
        known = plain and element_type(plain[1])
        if not plain or not known or known[1] > 1:
            return None
        sizes.add(known[0].size)
        fields += plain[2].split(" , ")
    if len(sizes) != 1 or (size := sizes.pop()) < 4:
        return None
    unpadded = alignment in ("", str(size), str(size * len(fields)))
    return StructArray(name, size, tuple(fields)) if unpadded else None


def _definitions(kind: str, tokens: list[Token]) -> Iterator[tuple[str, list[Chunk]]]:
    """The alignment and the members of each struct of that name."""
    for at in (at for at, token in enumerate(tokens) if token.text == "struct"):
        head = " ".join(token.text for token in tokens[at + 1 : at + 7])
        if not (found := re.match(r"(?:(?:__align__|alignas) \( (\w+) \) )?(?:(\w+) )?\{", head)):
            continue
        start = end = at + 1 + len(found[0].split())
        depth = 1
        while depth and end < len(tokens):
            depth += (tokens[end].text == "{") - (tokens[end].text == "}")
            end += 1
        renamed = tokens[at - 1].text == "typedef" and [t.text for t in tokens[end : end + 1]] == [kind]
        if found[2] == kind or renamed:
            yield found[1] or "", list(split(tokens[start : end - 1]))
