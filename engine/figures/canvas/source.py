"""Source text as coloured tokens, a list a line."""

from functools import lru_cache

from pygments.lexer import Lexer
from pygments.lexers import CudaLexer, PythonLexer
from pygments.token import Comment, Keyword, Literal, Name, Operator, String

from ...core.ptx.dialects import DIALECTS

Tokens = tuple[tuple[str, str], ...]
"""Each is a colour of the palette and a piece of text."""

_LEXERS: dict[str, type[Lexer]] = {
    name: {"python": PythonLexer, "cuda": CudaLexer}[dialect.lexer] for name, dialect in DIALECTS.items()
}
_COLOURS = (
    (Comment.Preproc, "keyword"),
    (Comment, "muted"),
    (String.Doc, "muted"),
    (Keyword, "keyword"),
    (Operator.Word, "keyword"),
    (Name.Decorator, "keyword"),
    (Name.Function, "written"),
    (Literal, "literal"),
)


@lru_cache(maxsize=32)
def highlighted(source: str, language: str) -> tuple[Tokens, ...]:
    """Line n of the source is item n - 1, even where it starts with blank lines."""
    lexer = _LEXERS[language](stripnl=False, tabsize=4)
    lines: list[list[tuple[str, str]]] = [[]]
    for kind, text in lexer.get_tokens(source.rstrip()):
        colour = next((colour for family, colour in _COLOURS if kind in family), "text")
        for index, part in enumerate(text.split("\n")):
            if index:
                lines.append([])
            if lines[-1] and lines[-1][-1][0] == colour:
                part = lines[-1].pop()[1] + part
            if part:
                lines[-1].append((colour, part))
    return tuple(tuple(tokens) for tokens in lines[:-1])


def text_of(tokens: Tokens) -> str:
    return "".join(text for _, text in tokens)
