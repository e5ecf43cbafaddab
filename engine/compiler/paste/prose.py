"""Blanks the sentences of a forum post that stand around code with no fence to tell them apart."""

import keyword
import re
import textwrap
from collections.abc import Callable
from itertools import groupby, takewhile

_KEYWORDS = re.compile(
    r"auto|bool|char|class|const|constexpr|double|enum|extern|float|inline|int|long|namespace|short|signed|static"
    r"|struct|template|typedef|typename|union|unsigned|using|void|volatile|operator|new|return|else"
    r"|global|device|host|shared|constant|forceinline|restrict"
)
_WORDS = re.compile(r"(?<![\w*])(?:[A-Za-z][a-z']* +)+[A-Za-z][a-z']*(?![\w(\[<])")
_NOT_CODE = re.compile(r"""//.*|/\*.*?(?:\*/|$)|"(?:\\.|[^"\\])*"|'\\?.'""")
_DIRECTIVE = re.compile(r"\s*#(?!#*\s+[A-Z])")
_BEGINS_CODE = re.compile(r"\s*($|#|[*_]*(global|device)[*_]*\s|template\b|//)")
_STARTS_DECLARATION = re.compile(
    rf"\s*(?:[*_]*(?:{_KEYWORDS.pattern})[*_]*\b|__|\[\[|(?:[A-Z][A-Z_\d]*|[a-z]\w*[_\d]\w*|\w+::\S+)\s*(?:[(*&]|$))"
)
_STARTS_STATEMENT = re.compile(
    rf"\s*(?:[*_]*(?:{_KEYWORDS.pattern})[*_]*\b|__|#|dim3\b|size_t\b|cuda[A-Z]|[\w.]+\s*(?:=[^=]|(?:<.*>\s*)?<<<))"
)
_INTRODUCTION = re.compile(r"[^;{}=]*?:\s+(?=.*[;{)]\s*$)")


def python_without_prose(text: str) -> str:
    """Each piece of code is dedented on its own, since Markdown may have wanted it indented."""

    def is_prose(line: str) -> bool:
        code = re.sub(r"""#.*|\B(["']).*?(\1|$)""", '""', line[:500])
        if not line[:1].isalpha() or '"""' in line or "'''" in line:
            return False
        return _has_run(code, keyword.iskeyword, 2) or bool(re.fullmatch(r"[A-Z][a-z]+[ :,.!?)]*", code))

    pieces = ((prose, list(lines)) for prose, lines in groupby(text.split("\n"), is_prose))
    return "\n".join(
        "\n" * (len(lines) - 1) if prose else textwrap.dedent("\n".join(lines)) for prose, lines in pieces
    )


def cpp_without_prose(text: str) -> str:
    """Only outside all brackets, where C++ has nothing that reads as a sentence."""
    lines = text.split("\n")
    depth, in_comment, in_macro = 0, False, False
    unfinished: list[int] = []
    for number, line in enumerate(lines):
        if in_comment and "*/" not in line:
            continue
        line = line.partition("*/")[2] if in_comment else line
        code, directive = _NOT_CODE.sub(" ", line), in_macro or bool(_DIRECTIVE.match(line))
        following = lines[number + 1] if number + 1 < len(lines) else ""
        if not (depth or in_comment or directive) and _is_prose(code[:500].strip(), following):
            lead = _INTRODUCTION.match(line[:500])
            kept = " " * lead.end() + line[lead.end() :] if lead else ""
            lines[number] = line = "" if _is_sentence(_NOT_CODE.sub(" ", kept[:500])) else kept
            code = _NOT_CODE.sub(" ", line)
        last = next(reversed(_NOT_CODE.findall(line)), "")
        in_comment = last.startswith("/*") and not last.endswith("*/")
        in_macro = directive and line.rstrip().endswith("\\")
        if not depth and _STARTS_STATEMENT.match(code):
            _blank_leftovers(lines, unfinished)
        if not directive:
            outside = not depth
            depth = max(0, depth + sum(map(code.count, "({")) - sum(map(code.count, ")}")))
            if depth or re.search("[;{}]", code):
                unfinished.clear()
            elif outside and code.strip() and "/*" not in lines[number] and "*/" not in lines[number]:
                unfinished.append(number)
    _blank_leftovers(lines, unfinished)
    return "\n".join(lines)


def _blank_leftovers(lines: list[str], unfinished: list[int]) -> None:
    """These lines end no statement, and a new one starts below them: post numbers, names, pseudo-code.

    From the first that begins like a declaration, they are code.
    """
    for number in takewhile(lambda number: not _STARTS_DECLARATION.match(lines[number]), unfinished):
        lines[number] = ""
    unfinished[:] = [number for number in unfinished if lines[number]]


def _is_sentence(code: str) -> bool:
    """A declaration has at most two words in a row that are no keywords: a type and a name."""
    return _has_run(code, _KEYWORDS.fullmatch, 3)


def _has_run(code: str, is_keyword: Callable[[str], object], length: int) -> bool:
    runs = ("".join("k" if is_keyword(word) else "w" for word in run.split()) for run in _WORDS.findall(code))
    return any("w" * length in run for run in runs)


def _is_prose(code: str, following: str) -> bool:
    if _is_sentence(code):
        return not code.endswith("{") or bool(_INTRODUCTION.match(code))
    first = re.match(r"\w*", code)
    if not code or "__" in code or re.search("[;{}]", code) or (first and _KEYWORDS.fullmatch(first[0])):
        return False
    if re.search(r"[?!]$|[^.\d]\.$|:-?[()]$|^[^(]*[^:]:$", code):
        return True
    return not re.fullmatch(r"[A-Z_\d]+(\(.*)?|.*[(=].*|\w*_\w*", code) and bool(
        _BEGINS_CODE.match(following)
    )
