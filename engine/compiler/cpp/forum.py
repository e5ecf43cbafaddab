"""Puts back what a forum's Markdown took out of C++ that had no fence around it."""

import re

_QUALIFIER = re.compile(
    r"""(?<![\w.>])(?P<stars>\*\*|_)?(?P<word>
        (?:global|device|host|shared|constant|forceinline)(?=(?(stars)(?P=stars))[ \t]+[A-Za-z_*])
        | restrict(?=(?(stars)(?P=stars))[ \t]+\w+\s*[,)])
    )(?(stars)(?P=stars))""",
    re.X,
)
_LEADS = re.compile(
    r"""(^|[;{}>])\s*((extern|static|inline|volatile|void|const|"C"|[*_]*(device|host|forceinline|inline)[*_]*)\s+)*$"""
)
_INTRINSIC = re.compile(
    r"(?<![\w.>:])_?(syncthreads|syncwarp|threadfence|shfl(_down|_up|_xor)?_sync)(?=\s*\()"
)
_DYNAMIC = re.compile(
    r"\bextern\s+(?:(?:volatile|__device__)\s+)*__shared__\s[\w \t:()]{0,80}?\b(\w+)(?=\s*;)"
)
_HEAD = re.compile(r"__(?:global|device)__[^;{}()]{0,200}\(([^;{}()]{0,2000})\)\s*\{")
_BARE = re.compile(
    r"(?:^|,)\s*(?:(?:const|volatile|unsigned|long)\s+)*(?:float|double|int|long|char|T)\s+(\w+)(?=\s*(?:,|$))"
)
_EATEN_INDEX = re.compile(r"\b([A-Za-z_]\w{0,60})\*\*(?=[ \t]*(?:[;,)\]=<>/+-]|\* ))")
_JOINED = re.compile(
    r"\b(?:(?:blockIdx|blockDim|gridDim)\.[xyz](?=\w)|\d+(?=(?:blockIdx|blockDim|gridDim)\.))"
)


def restore(text: str) -> tuple[str, list[str]]:
    """The text, and a sentence on each kind of repair."""
    text, repairs = _restore_underscores(text)
    code = _masked(text)
    brackets = [
        found.end() for found in _DYNAMIC.finditer(code) if _is_indexed(found[1], code[found.end() :])
    ]
    stars = []
    indices = [found for found in _EATEN_INDEX.finditer(code) if _is_array(found[1], code)]
    if repairs:  # Otherwise these are the writer's own mistakes, and the compiler's to report.
        for head in _HEAD.finditer(code):
            body = re.split(r"__global__|__device__|\bmain\s*\(", code[head.end() :], maxsplit=1)[0]
            brackets += [head.start(1) + p.end() for p in _BARE.finditer(head[1]) if _is_indexed(p[1], body)]
        stars = [found.end() for found in _JOINED.finditer(code)]
    for what, places in (
        ("[] that a forum took for a check box", brackets),
        ("* that a forum took for italics", stars),
        ("[i] that a forum took for italics", [found.end() for found in indices]),
    ):
        if lines := sorted({code.count("\n", 0, place) + 1 for place in places}):
            repairs.append(f"Repaired the {what}: line {', '.join(map(str, lines))}.")
    edits = {(place, place, "[]") for place in brackets} | {(place, place, "*") for place in stars}
    edits |= {(found.end(1), found.end(), "[i]") for found in indices}
    for start, end, lost in sorted(edits, reverse=True):
        text = text[:start] + lost + text[end:]
    return text, repairs


def _is_indexed(name: str, code: str) -> bool:
    return bool(re.search(rf"(?<![\w.]){name}(\s*\[|\*\*)", code))


def _is_array(name: str, code: str) -> bool:
    """Whether it is declared as a pointer or an array, in code that has an `i` to index it with."""
    declared = rf"\b(?:float|double|int|long|char|T)\s*(?:\*\s*{name}\b|{name}\s*\[)"
    is_array = re.search(declared, code) or name in _DYNAMIC.findall(code)
    return bool(is_array and re.search(r"\bi\s*=", code))


def _masked(text: str) -> str:
    """With a zero byte for each character of a comment."""
    return re.sub(
        r"//[^\n]*|/\*.*?(\*/|\Z)", lambda found: re.sub(r"[^\n]", "\0", found[0]), text, flags=re.S
    )


def _restore_underscores(text: str) -> tuple[str, list[str]]:
    """Markdown reads `__global__` as bold type, so forums show `global` or `**global**`."""
    lines = text.split("\n")
    changed: dict[str, int] = {}
    code = _masked(text)
    for number, line in enumerate(code.split("\n")):
        edits = [
            (found, f"__{found['word']}__")
            for found in _QUALIFIER.finditer(line[:500])
            if found["word"] == "restrict" or _LEADS.search(line[: found.start()].replace("\0", " "))
        ]
        edits += [(found, f"__{found[1]}") for found in _INTRINSIC.finditer(line[:500])]
        for found, right in sorted(edits, key=lambda edit: -edit[0].start()):
            if not re.search(
                rf"(define|void|float|int|double|struct|class|T)\s+{re.escape(found[0])}\s*[({{]", code
            ):
                lines[number] = lines[number][: found.start()] + right + lines[number][found.end() :]
                changed.setdefault(right, number + 1)
    if not changed:
        return text, []
    listed = ", ".join(f"{word} (line {line})" for word, line in changed.items())
    return "\n".join(lines), [f"Repaired the underscores that a forum took for bold type: {listed}."]
