"""Blanks the sentences of a forum post that stand around C++ with no fence to tell them apart."""

import re

_KEYWORDS = re.compile(
    r"auto|bool|char|class|const|constexpr|double|enum|extern|float|inline|int|long|namespace|short|signed|static"
    r"|struct|template|typedef|typename|union|unsigned|using|void|volatile|operator|new|return|else"
    r"|global|device|host|shared|constant|forceinline|restrict"
)
_WORDS = re.compile(r"(?<![\w*])(?:[A-Za-z][a-z']* +)+[A-Za-z][a-z']*(?![\w(\[<])")
_NOT_CODE = re.compile(r"""//.*|/\*.*?(?:\*/|$)|"(?:\\.|[^"\\])*"|'\\?.'""")
_DIRECTIVE = re.compile(r"\s*#(?!#*\s+[A-Z])")
_BEGINS_CODE = re.compile(r"\s*($|#|[*_]*(global|device)[*_]*\s|template\b|//)")
_INTRODUCTION = re.compile(r"[^;{}=]*?:\s+(?=.*[;{)]\s*$)")


def without_prose(text: str) -> str:
    """Only outside all brackets, where C++ has nothing that reads as a sentence."""
    lines = text.split("\n")
    depth, in_comment, in_macro = 0, False, False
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
        if not directive:
            depth = max(0, depth + sum(map(code.count, "({")) - sum(map(code.count, ")}")))
    return "\n".join(lines)


def _is_sentence(code: str) -> bool:
    """A declaration has at most two words in a row that are no keywords: a type and a name."""
    runs = (run.split() for run in _WORDS.findall(code))
    return any("www" in "".join("k" if _KEYWORDS.fullmatch(word) else "w" for word in run) for run in runs)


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
