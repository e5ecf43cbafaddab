"""What a parameter's name suggests. Names only break ties that the compiled code leaves open."""

import re

_MEANINGS = {
    "block": r"(block|blk|cta|tile) ?(size|dim|threads|width)( x)?"
    r"|(n|num) ?threads|threads( per block)?|tpb|bs|nt",
    "blocks": r"(n|num) ?blocks|blocks( per grid)?|grid ?(size|dim)|block count|bpg",
    "rows": r"(n|num)? ?rows|height|h|m|ny|b|bt|batch( size)?|(n|num) tokens",
    "columns": r"(n|num)? ?(cols|columns)|width|w|nx|c|d|dim|channels"
    r"|(hidden|feature|embed|row|inner|normalized) ?(size|dim|len|length)?",
    "small": r".*\b(mask|filter|kernel|radius|halo|window|taps?|pad(ding)?|stride"
    r"|dilation|pool|batch(es)?|heads?|k ?(size|h|w)|r)\b.*",
    "epsilon": r".*\beps(ilon)?\b.*",
    "addend": r"b|beta|bias",
    "other": r".*\b(stride|step|offset|start|begin|first|pitch|level|pass|iters?|shift|seed|flag|mode)\b.*",
    "count": r"n\d?|(.* )?(n|num|numel|size|sz|len|length|count|cnt|total|elements|elems|items)\d?( .*)?",
    "counter": r".*\b(counter|lock|mutex|flags?|ticket|semaphore|done|finished|retire\w*|arrived)\b.*",
    "output": r".*\b(out|output|odata|res|result|results|dst|dest|total|sum|answer|ans|acc)\b.*",
    "input": r".*\b(in|inp|input|idata|src|source|data|arr|array|values|vals|x|a|v|vec)\b.*",
}
_COMPILED = {meaning: re.compile(pattern) for meaning, pattern in _MEANINGS.items()}


def suggests(name: str, meaning: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_+", " ", name.rpartition(".")[2]).lower().strip()
    return bool(_COMPILED[meaning].fullmatch(words.removeprefix("k ")))
