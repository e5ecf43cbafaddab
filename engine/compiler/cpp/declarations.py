"""The names in a kernel's head. Their types are the compiler's business: see `parameter_types`."""

from collections.abc import Sequence
from dataclasses import dataclass

from .chunks import Chunk, Token, inside, split
from .type_names import element_type

_QUALIFIERS = {"const", "volatile", "__restrict__", "__restrict", "struct", "__grid_constant__"}
_SPACES = {"__device__", "__constant__", "__managed__"}
_NOT_NAMES = _QUALIFIERS | {"int", "float", "double", "long", "unsigned", "size_t"}


@dataclass(frozen=True)
class Declared:
    name: str
    words: tuple[str, ...]
    """What stands before the name."""
    default: str = ""
    is_array: bool = False

    @property
    def element(self) -> str:
        """Its type, without qualifiers and stars."""
        return " ".join(word for word in self.words if word.isidentifier() and word not in _QUALIFIERS)

    @property
    def is_type(self) -> bool:
        return bool({"typename", "class"} & set(self.words))


def parameters(kernel: Chunk) -> list[Declared]:
    groups = inside(kernel.tokens, kernel.call[1]) if kernel.call else []
    return [
        _declared(g, f"parameter{i + 1}") for i, g in enumerate(groups) if [t.text for t in g] != ["void"]
    ]


def template_parameters(kernel: Chunk) -> list[Declared]:
    pairs = zip(kernel.tokens, kernel.tokens[1:], strict=False)
    head = kernel.call[0].start if kernel.call else 0
    opening = next((b for a, b in pairs if (a.text, b.text) == ("template", "<") and b.start < head), None)
    groups = inside(kernel.tokens, opening) if opening else []
    return [_declared(group, f"template{i + 1}") for i, group in enumerate(groups)]


def fields(parameter: Declared, chunks: Sequence[Chunk]) -> list[str]:
    """The data members of the struct that a parameter is, through any typedefs; none if it is no struct."""
    vector = element_type("uint3" if parameter.element == "dim3" else parameter.element)
    if vector and vector[1] > 1:
        return [] if parameter.is_array else list("xyzw"[: vector[1]])
    names = set(parameter.words)
    for chunk in [c for c in reversed(chunks) if c.is_type and not c.call] * 2:
        if not chunk.names & names or "enum" in (token.text for token in chunk.outside):
            continue
        body = next((token for token in chunk.outside if token.text == "{"), None)
        if body is None:
            names |= chunk.words
            continue
        members = split(chunk.tokens[chunk.tokens.index(body) + 1 :])
        found = []
        for member in members:
            if member.tokens[-1].text == "}" and not member.has_body:
                break
            if not member.call and not member.words & {"static", "typedef", "using"}:
                named = member.names - {"public", "private"}
                found += [t.text for t, after in zip(member.outside, member.outside[1:], strict=False)
                          if t.text in named and after.text in "=,;[{"]  # fmt: skip
        return found
    return []


def device_variables(chunks: Sequence[Chunk]) -> list[str]:
    """A `const` one is left out: the compiler may have put its values into the code."""
    plain = (
        c
        for c in chunks
        if not (c.call or c.is_type or c.scope or c.words & {"const", "constexpr", "template"})
    )
    return sorted(name for chunk in plain if chunk.words & _SPACES for name in chunk.names)


def _declared(tokens: list[Token], fallback: str) -> Declared:
    texts = [token.text for token in tokens]
    equals = texts.index("=") if "=" in texts else len(texts)
    head = texts[: min(equals, texts.index("[") if "[" in texts else equals)]
    head = head[:-1] if head[-1:] == [")"] else head
    default = "".join(
        token.text + (" " if after.start > token.end else "")
        for token, after in zip(tokens[equals + 1 :], [*tokens[equals + 2 :], tokens[-1]], strict=False)
    )
    is_array = bool({"*", "["} & set(texts[:equals]))
    if len(head) > 1 and head[-1].isidentifier() and head[-1] not in _NOT_NAMES:
        return Declared(head[-1], tuple(head[:-1]), default, is_array)
    return Declared(fallback, tuple(head), default, is_array)
